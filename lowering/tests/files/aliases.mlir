// RUN: --fold-memref-alias-ops --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @through_a_subview(
// CHECK-NOT: memref.subview
// CHECK: s0 * 2 + 1
// CHECK: memref.load %arg0[
func.func @through_a_subview(%m: memref<8x8xi32>, %n: index) -> i32 {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %i = arith.remui %n, %c3 : index
  %v = memref.subview %m[1, 2] [3, 4] [2, 1] : memref<8x8xi32> to memref<3x4xi32, strided<[16, 1], offset: 10>>
  %r = memref.load %v[%i, %c1] : memref<3x4xi32, strided<[16, 1], offset: 10>>
  return %r : i32
}

// CHECK-LABEL: @through_a_dropped_dimension(
// CHECK: vector.store %arg1, %arg0[%c5, %c3]
func.func @through_a_dropped_dimension(%m: memref<8x8xi32>, %a: vector<2xi32>) {
  %c3 = arith.constant 3 : index
  %v = memref.subview %m[5, 0] [1, 8] [1, 1] : memref<8x8xi32> to memref<8xi32, strided<[1], offset: 40>>
  vector.store %a, %v[%c3] : memref<8xi32, strided<[1], offset: 40>>, vector<2xi32>
  return
}

// CHECK-LABEL: @through_an_expansion(
// CHECK-NOT: memref.expand_shape
// CHECK: s0 * 4 + 1
// CHECK: vector.transfer_read %arg0[%c9]
func.func @through_an_expansion(%m: memref<12xi32>, %n: index, %x: i32) -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %i = arith.remui %n, %c3 : index
  %v = memref.expand_shape %m [[0, 1]] output_shape [3, 4] : memref<12xi32> into memref<3x4xi32>
  memref.store %x, %v[%i, %c1] : memref<3x4xi32>
  %r = vector.transfer_read %v[%c2, %c1], %x {in_bounds = [true]} : memref<3x4xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

// CHECK-LABEL: @through_a_collapse(
// CHECK: memref.load %arg0[%c1, %c1, %c2]
// CHECK: vector.load %arg0[%c1, %c2, %c0]
func.func @through_a_collapse(%m: memref<2x3x4xi32>) -> (i32, vector<4xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %v = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xi32> into memref<6x4xi32>
  %r = memref.load %v[%c4, %c2] : memref<6x4xi32>
  %s = vector.load %v[%c5, %c0] : memref<6x4xi32>, vector<4xi32>
  return %r, %s : i32, vector<4xi32>
}

// CHECK-LABEL: @a_transfer_past_the_view_keeps_it(
// CHECK: memref.subview
func.func @a_transfer_past_the_view_keeps_it(%m: memref<8x8xi32>, %x: i32) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v = memref.subview %m[1, 2] [3, 4] [2, 1] : memref<8x8xi32> to memref<3x4xi32, strided<[16, 1], offset: 10>>
  %r = vector.transfer_read %v[%c0, %c2], %x : memref<3x4xi32, strided<[16, 1], offset: 10>>, vector<4xi32>
  return %r : vector<4xi32>
}

// CHECK-LABEL: @subview_of_a_subview(
// CHECK: memref.subview %arg0[3, 3] [1, 2] [2, 2]
// CHECK-NOT: memref.subview
func.func @subview_of_a_subview(%m: memref<8x8xi32>) -> i32 {
  %v = memref.subview %m[1, 2] [3, 4] [2, 1] : memref<8x8xi32> to memref<3x4xi32, strided<[16, 1], offset: 10>>
  %w = memref.subview %v[1, 1] [1, 2] [1, 2] : memref<3x4xi32, strided<[16, 1], offset: 10>> to memref<2xi32, strided<[2], offset: 27>>
  %r = affine.load %w[1] : memref<2xi32, strided<[2], offset: 27>>
  return %r : i32
}

// The inner view is too long only if its offset is known, so the merged one keeps that in an operand.
// CHECK-LABEL: @merged_past_the_end(
// CHECK: memref.subview %arg0[%c6{{.*}}] [3] [1]
func.func @merged_past_the_end(%m: memref<8xi32>) -> memref<3xi32, strided<[1], offset: ?>> {
  %c5 = arith.constant 5 : index
  %inner = memref.subview %m[%c5] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: ?>>
  %outer = memref.subview %inner[1] [3] [1] : memref<4xi32, strided<[1], offset: ?>> to memref<3xi32, strided<[1], offset: ?>>
  return %outer : memref<3xi32, strided<[1], offset: ?>>
}
