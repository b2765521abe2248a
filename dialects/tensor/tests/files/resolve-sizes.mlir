// RUN: --resolve-shaped-type-result-dims --mlir-print-local-scope

// CHECK: func.func @through_pad_and_collapse
// CHECK: tensor.dim %arg0
// CHECK-NEXT: (s0 + 5)
// CHECK-NEXT: (s0 * 3)
// CHECK-NEXT: return
func.func @through_pad_and_collapse(%t: tensor<?x3xf32>, %x: f32) -> index {
  %zero = arith.constant 0 : index
  %p = tensor.pad %t low[1, 0] high[4, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x3xf32> to tensor<?x3xf32>
  %c = tensor.collapse_shape %p [[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
  %n = tensor.dim %c, %zero : tensor<?xf32>
  return %n : index
}
