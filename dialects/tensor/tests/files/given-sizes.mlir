// RUN: --resolve-ranked-shaped-type-result-dims --check-by-running

// CHECK-LABEL: func.func @sizes_that_operands_give(
// CHECK: %[[WIDTH:.*]] = tensor.dim %arg0, %c1
// CHECK: return %arg2, %arg2, %[[WIDTH]], %arg2
func.func @sizes_that_operands_give(%t: tensor<?x?xf32>, %x: f32, %n: index) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %splat = tensor.splat %x[%n] : tensor<?xf32>
  %a = tensor.dim %splat, %c0 : tensor<?xf32>
  %slice = tensor.extract_slice %t[0, 0] [1, %n] [1, 1] : tensor<?x?xf32> to tensor<?xf32>
  %b = tensor.dim %slice, %c0 : tensor<?xf32>
  %twice = tensor.concat dim(0) %t, %t : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %c = tensor.dim %twice, %c1 : tensor<?x?xf32>
  %deep = tensor.expand_shape %splat [[0, 1]] output_shape [%n, 1] : tensor<?xf32> into tensor<?x1xf32>
  %d = tensor.dim %deep, %c0 : tensor<?x1xf32>
  return %a, %b, %c, %d : index, index, index, index
}
