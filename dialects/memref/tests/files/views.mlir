// RUN: --canonicalize

// Constant operands move into the type, and the unit dimension that was dropped stays dropped.
// CHECK: func.func @constant_subview
// CHECK-NEXT: memref.subview %arg0[2, %arg1] [1, 3] [1, 2] : memref<4x8xf32> to memref<3xf32, strided<[2], offset: ?>>
// CHECK-NEXT: memref.cast
func.func @constant_subview(%m: memref<4x8xf32>, %i: index) -> memref<?xf32, strided<[?], offset: ?>> {
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %v = memref.subview %m[%two, %i] [1, %three] [1, %two] : memref<4x8xf32> to memref<?xf32, strided<[?], offset: ?>>
  return %v : memref<?xf32, strided<[?], offset: ?>>
}

// An offset that the verifier would refuse stays an operand.
// CHECK: func.func @out_of_bounds
// CHECK: memref.subview %arg0[%c9]
func.func @out_of_bounds(%m: memref<4xf32>) -> memref<1xf32, strided<[1], offset: ?>> {
  %nine = arith.constant 9 : index
  %v = memref.subview %m[%nine] [1] [1] : memref<4xf32> to memref<1xf32, strided<[1], offset: ?>>
  return %v : memref<1xf32, strided<[1], offset: ?>>
}

// CHECK: func.func @regroup
// CHECK-NEXT: memref.collapse_shape %arg0 [[0, 1], [2]] : memref<2x3x20xi8> into memref<6x20xi8>
// CHECK-NEXT: return
func.func @regroup(%m: memref<2x3x20xi8>) -> memref<6x20xi8> {
  %e = memref.expand_shape %m [[0], [1], [2, 3]] output_shape [2, 3, 4, 5] : memref<2x3x20xi8> into memref<2x3x4x5xi8>
  %c = memref.collapse_shape %e [[0, 1], [2, 3]] : memref<2x3x4x5xi8> into memref<6x20xi8>
  return %c : memref<6x20xi8>
}

// CHECK: func.func @never_read
// CHECK-NEXT: return
func.func @never_read(%n: index, %x: f32) {
  %m = memref.alloc(%n) : memref<?xf32>
  memref.store %x, %m[%n] : memref<?xf32>
  memref.dealloc %m : memref<?xf32>
  return
}
