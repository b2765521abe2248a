// RUN: --linalg-generalize-named-ops --mlir-print-local-scope

// The stride scales the output position, and the dilation the position in the window.
// CHECK: (d0, d1, d2, d3, d4) -> (d0, d1 * 2 + d3 * 3, d4)
// CHECK: iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]
// CHECK: arith.extsi %in : i8 to i32
// CHECK: arith.muli
// CHECK-NEXT: arith.addi %out
func.func @convolution(%x: memref<1x?x4xi8>, %w: memref<3x4x8xi8>, %y: memref<1x?x8xi32>) {
  linalg.conv_1d_nwc_wcf {strides = dense<2> : vector<1xi64>, dilations = dense<3> : vector<1xi64>}
    ins(%x, %w : memref<1x?x4xi8>, memref<3x4x8xi8>) outs(%y : memref<1x?x8xi32>)
  return
}

// CHECK: func.func @booleans
// CHECK: arith.andi
// CHECK-NEXT: arith.ori
func.func @booleans(%a: memref<4xi1>, %y: memref<i1>) {
  linalg.dot ins(%a, %a : memref<4xi1>, memref<4xi1>) outs(%y : memref<i1>)
  return
}

// CHECK: func.func @rotation
// CHECK-NEXT: (d0, d1, d2) -> (d2, d0, d1)
func.func @rotation(%a: memref<2x3x4xf32>, %b: memref<3x4x2xf32>) {
  linalg.transpose ins(%a : memref<2x3x4xf32>) outs(%b : memref<3x4x2xf32>) permutation = [1, 2, 0]
  return
}
