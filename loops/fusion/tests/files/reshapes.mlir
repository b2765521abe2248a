// RUN: --linalg-fuse-elementwise-ops --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @a_collapse_before_an_op(
// CHECK: ins(%arg0 : tensor<2x3x4xi32>)
// CHECK-COUNT-2: linalg.index
// CHECK: tensor.collapse_shape
func.func @a_collapse_before_an_op(%a: tensor<2x3x4xi32>, %o: tensor<6x4xi32>) -> tensor<6x4xi32> {
  %p = tensor.collapse_shape %a [[0, 1], [2]] : tensor<2x3x4xi32> into tensor<6x4xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]} ins(%p : tensor<6x4xi32>) outs(%o : tensor<6x4xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %y = arith.xori %e0, %n : i32
    linalg.yield %y : i32
  } -> tensor<6x4xi32>
  return %r : tensor<6x4xi32>
}

// CHECK-LABEL: @an_expansion_after_an_op(
// CHECK: tensor.expand_shape %arg0
// CHECK: linalg.generic
// CHECK-NOT: tensor.expand_shape
func.func @an_expansion_after_an_op(%a: tensor<?x2xi32>, %b: tensor<2xi32>) -> tensor<?x1x2xi32> {
  %c0 = arith.constant 0 : index
  %n0 = tensor.dim %a, %c0 : tensor<?x2xi32>
  %o = tensor.empty(%n0) : tensor<?x2xi32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]} ins(%a, %b : tensor<?x2xi32>, tensor<2xi32>) outs(%o : tensor<?x2xi32>) {
  ^bb0(%e0: i32, %e1: i32, %e2: i32):
    %y = arith.subi %e1, %e0 : i32
    linalg.yield %y : i32
  } -> tensor<?x2xi32>
  %n1 = arith.addi %n0, %c0 : index
  %n2 = arith.maxsi %n1, %c0 : index
  %r = tensor.expand_shape %p [[0, 1], [2]] output_shape [%n2, 1, 2] : tensor<?x2xi32> into tensor<?x1x2xi32>
  return %r : tensor<?x1x2xi32>
}

// CHECK-LABEL: @a_result_that_nothing_uses(
// CHECK-NOT: arith.subi
func.func @a_result_that_nothing_uses(%a: tensor<3xi32>, %o: tensor<3xi32>) -> tensor<3xi32> {
  %g:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} ins(%a : tensor<3xi32>) outs(%o, %a : tensor<3xi32>, tensor<3xi32>) {
  ^bb0(%e0: i32, %e1: i32, %e2: i32):
    %y = arith.muli %e0, %e1 : i32
    %z = arith.subi %e2, %e0 : i32
    linalg.yield %y, %z : i32, i32
  } -> (tensor<3xi32>, tensor<3xi32>)
  return %g#0 : tensor<3xi32>
}
