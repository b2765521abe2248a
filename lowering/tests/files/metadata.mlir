// RUN: --memref-expand --expand-strided-metadata --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @of_an_expansion(
// CHECK: return %c0, %c3, %c4
func.func @of_an_expansion(%m: memref<12xi32>) -> (index, index, index) {
  %v = memref.expand_shape %m [[0, 1]] output_shape [3, 4] : memref<12xi32> into memref<3x4xi32>
  %b, %o, %z:2, %t:2 = memref.extract_strided_metadata %v : memref<3x4xi32> -> memref<i32>, index, index, index, index, index
  return %o, %z#0, %t#0 : index, index, index
}

// CHECK-LABEL: @of_a_collapse(
// CHECK: return %c0, %c6, %c4
func.func @of_a_collapse(%m: memref<2x3x4xi32>) -> (index, index, index) {
  %v = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xi32> into memref<6x4xi32>
  %b, %o, %z:2, %t:2 = memref.extract_strided_metadata %v : memref<6x4xi32> -> memref<i32>, index, index, index, index, index
  return %o, %z#0, %t#0 : index, index, index
}

// CHECK-LABEL: @a_size_of_one_hides_its_stride(
// CHECK: arith.cmpi eq
// CHECK: arith.select
func.func @a_size_of_one_hides_its_stride(%m: memref<4x?xi32, strided<[?, ?]>>) -> index {
  %v = memref.collapse_shape %m [[0, 1]] : memref<4x?xi32, strided<[?, ?]>> into memref<?xi32, strided<[?]>>
  %b, %o, %z:1, %t:1 = memref.extract_strided_metadata %v : memref<?xi32, strided<[?]>> -> memref<i32>, index, index, index
  return %t : index
}

// CHECK-LABEL: @of_an_allocation(
// CHECK-NOT: extract_strided_metadata
// CHECK: return %c0, %c3, %1
func.func @of_an_allocation(%n: index) -> (index, index, index) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %l = arith.remui %n, %c5 : index
  %k = arith.addi %l, %c1 : index
  %m = memref.alloca(%k) : memref<3x?xi32>
  %b, %o, %z:2, %t:2 = memref.extract_strided_metadata %m : memref<3x?xi32> -> memref<i32>, index, index, index, index, index
  return %o, %z#0, %t#0 : index, index, index
}

// CHECK-LABEL: @of_a_reinterpretation(
// CHECK: return %c2, %c2, %c5
func.func @of_a_reinterpretation(%m: memref<12xi32>) -> (index, index, index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %v = memref.reinterpret_cast %m to offset: [%c2], sizes: [%c2, %c3], strides: [%c5, %c1] : memref<12xi32> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  %b, %o, %z:2, %t:2 = memref.extract_strided_metadata %v : memref<?x?xi32, strided<[?, ?], offset: ?>> -> memref<i32>, index, index, index, index, index
  return %o, %z#0, %t#0 : index, index, index
}

// CHECK-LABEL: @of_casts(
// CHECK: return %c0, %c3, %c4
func.func @of_casts(%m: memref<3x4xi32>) -> (index, index, index) {
  %p = memref.assume_alignment %m, 4 : memref<3x4xi32>
  %v = memref.memory_space_cast %p : memref<3x4xi32> to memref<3x4xi32, 1>
  %b, %o, %z:2, %t:2 = memref.extract_strided_metadata %v : memref<3x4xi32, 1> -> memref<i32, 1>, index, index, index, index, index
  return %o, %z#0, %t#0 : index, index, index
}

// CHECK-LABEL: @pointer_of_a_view(
// CHECK: extract_aligned_pointer_as_index %arg0
func.func @pointer_of_a_view(%m: memref<8x8xi32>) -> index {
  %v = memref.subview %m[1, 2] [3, 4] [2, 1] : memref<8x8xi32> to memref<3x4xi32, strided<[16, 1], offset: 10>>
  %r = memref.extract_aligned_pointer_as_index %v : memref<3x4xi32, strided<[16, 1], offset: 10>> -> index
  return %r : index
}

// CHECK-LABEL: @reshape(
// CHECK-NOT: memref.reshape
// CHECK: memref.reinterpret_cast
func.func @reshape(%m: memref<12xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %z = memref.alloca() : memref<2xi32>
  %k = arith.constant 4 : i32
  memref.store %k, %z[%c1] : memref<2xi32>
  %n = arith.constant 3 : i32
  memref.store %n, %z[%c0] : memref<2xi32>
  %v = memref.reshape %m(%z) : (memref<12xi32>, memref<2xi32>) -> memref<3x?xi32>
  %r = memref.load %v[%c2, %c1] : memref<3x?xi32>
  return %r : i32
}
