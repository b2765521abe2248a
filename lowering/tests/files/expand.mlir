// RUN: --arith-expand --convert-complex-to-standard --expand-strided-metadata

// CHECK-LABEL: @rounded_up
// CHECK-NOT: ceildivsi
// CHECK: arith.divsi
func.func @rounded_up(%a: i32, %b: i32) -> i32 {
  %0 = arith.ceildivsi %a, %b : i32
  return %0 : i32
}

// CHECK-LABEL: @complex_sum
// CHECK-COUNT-2: arith.addf
func.func @complex_sum(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %0 = complex.add %a, %b : complex<f32>
  return %0 : complex<f32>
}

// CHECK-LABEL: @row
// CHECK: memref.reinterpret_cast {{.*}} offset: [8], sizes: [4], strides: [1]
func.func @row(%a: memref<3x4xf32>) -> memref<4xf32, strided<[1], offset: 8>> {
  %0 = memref.subview %a[2, 0] [1, 4] [1, 1] : memref<3x4xf32> to memref<4xf32, strided<[1], offset: 8>>
  return %0 : memref<4xf32, strided<[1], offset: 8>>
}
