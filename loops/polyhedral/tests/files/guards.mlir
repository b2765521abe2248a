// RUN: --affine-parallelize=parallel-reductions --check-by-running

// CHECK-LABEL: @two_arguments
// CHECK: memref.extract_aligned_pointer_as_index
// CHECK: affine.parallel
// CHECK: else
// CHECK-NEXT: affine.for
func.func private @two_arguments(%a: memref<6xi32>, %b: memref<6xi32>) {
  affine.for %i = 1 to 6 {
    %x = affine.load %a[%i - 1] : memref<6xi32>
    affine.store %x, %b[%i] : memref<6xi32>
  }
  return
}

// CHECK-LABEL: @any_stride
// CHECK: memref.extract_strided_metadata
// CHECK: affine.parallel
func.func private @any_stride(%m: memref<3xi32, strided<[?]>>) {
  affine.for %i = 0 to 3 {
    %x = affine.load %m[%i] : memref<3xi32, strided<[?]>>
    %y = arith.addi %x, %x : i32
    affine.store %y, %m[%i] : memref<3xi32, strided<[?]>>
  }
  return
}

func.func @callers(%m: memref<6xi32>, %other: memref<6xi32>, %is_spread: i1) {
  call @two_arguments(%m, %m) : (memref<6xi32>, memref<6xi32>) -> ()
  call @two_arguments(%m, %other) : (memref<6xi32>, memref<6xi32>) -> ()
  %stride = arith.index_castui %is_spread : i1 to index
  %view = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [%stride] : memref<6xi32> to memref<3xi32, strided<[?]>>
  call @any_stride(%view) : (memref<3xi32, strided<[?]>>) -> ()
  return
}

// `mlir-opt` cannot read this reduction back.
// CHECK-LABEL: @largest
// CHECK-NOT: affine.parallel
func.func @largest(%m: memref<6xi32>, %x: i32) -> i32 {
  %r = affine.for %i = 0 to 6 iter_args(%most = %x) -> i32 {
    %y = affine.load %m[%i] : memref<6xi32>
    %next = arith.maxsi %most, %y : i32
    affine.yield %next : i32
  }
  return %r : i32
}
