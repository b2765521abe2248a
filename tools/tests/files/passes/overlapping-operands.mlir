// RUN: --convert-linalg-to-parallel-loops --check-by-running

// CHECK-LABEL: @square_in_place(
// CHECK-NOT: scf.parallel
func.func @square_in_place(%a: memref<3x3xi32>) {
  linalg.matmul ins(%a, %a : memref<3x3xi32>, memref<3x3xi32>) outs(%a : memref<3x3xi32>)
  return
}

// CHECK-LABEL: @shift(
// CHECK-NOT: scf.parallel
func.func @shift(%a: memref<5xi32>) {
  %from = memref.subview %a[0] [4] [1] : memref<5xi32> to memref<4xi32, strided<[1]>>
  %to = memref.subview %a[1] [4] [1] : memref<5xi32> to memref<4xi32, strided<[1], offset: 1>>
  linalg.copy ins(%from : memref<4xi32, strided<[1]>>) outs(%to : memref<4xi32, strided<[1], offset: 1>>)
  return
}

// CHECK-LABEL: @halves(
// CHECK: scf.parallel
func.func @halves(%a: memref<6xi32>) {
  %from = memref.subview %a[0] [3] [1] : memref<6xi32> to memref<3xi32, strided<[1]>>
  %to = memref.subview %a[3] [3] [1] : memref<6xi32> to memref<3xi32, strided<[1], offset: 3>>
  linalg.copy ins(%from : memref<3xi32, strided<[1]>>) outs(%to : memref<3xi32, strided<[1], offset: 3>>)
  return
}

// CHECK-LABEL: @one_view_taken_twice(
// CHECK: scf.parallel
func.func @one_view_taken_twice(%a: memref<2x3xf32>) {
  %from = memref.collapse_shape %a [[0, 1]] : memref<2x3xf32> into memref<6xf32>
  %to = memref.collapse_shape %a [[0, 1]] : memref<2x3xf32> into memref<6xf32>
  linalg.abs ins(%from : memref<6xf32>) outs(%to : memref<6xf32>)
  return
}

// CHECK-LABEL: @pieces_of_an_arena(
// CHECK: scf.parallel
// CHECK-NOT: scf.parallel
// CHECK: scf.for
func.func @pieces_of_an_arena(%arena: memref<64xi8>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c12 = arith.constant 12 : index
  %first = memref.view %arena[%c0][] : memref<64xi8> to memref<3xi32>
  %next = memref.view %arena[%c12][] : memref<64xi8> to memref<3xi32>
  %across = memref.view %arena[%c8][] : memref<64xi8> to memref<3xi32>
  linalg.copy ins(%first : memref<3xi32>) outs(%next : memref<3xi32>)
  linalg.copy ins(%first : memref<3xi32>) outs(%across : memref<3xi32>)
  return
}

// CHECK-LABEL: @promised_apart(
// CHECK: scf.parallel
func.func @promised_apart(%a: memref<9xi32>, %i: index) {
  %from = memref.subview %a[%i] [3] [1] : memref<9xi32> to memref<3xi32, strided<[1], offset: ?>>
  %to = memref.subview %a[6] [3] [1] : memref<9xi32> to memref<3xi32, strided<[1], offset: 6>>
  %apart:2 = memref.distinct_objects %from, %to : memref<3xi32, strided<[1], offset: ?>>, memref<3xi32, strided<[1], offset: 6>>
  linalg.copy ins(%apart#0 : memref<3xi32, strided<[1], offset: ?>>) outs(%apart#1 : memref<3xi32, strided<[1], offset: 6>>)
  return
}
