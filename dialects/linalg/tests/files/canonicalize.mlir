// RUN: --canonicalize

// One operand's sizes refine those of the others.
// CHECK: func.func @spread
// CHECK: : tensor<2x3xf32>, tensor<3x5xf32>) outs(%cast_0 : tensor<2x5xf32>)
func.func @spread(%a: tensor<2x3xf32>, %b: tensor<?x5xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<?x5xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK: func.func @there_and_back
// CHECK-NEXT: return %arg0
func.func @there_and_back(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>) -> tensor<2x3xf32> {
  %t = linalg.transpose ins(%a : tensor<2x3xf32>) outs(%b : tensor<3x2xf32>) permutation = [1, 0]
  %u = linalg.transpose ins(%t : tensor<3x2xf32>) outs(%a : tensor<2x3xf32>) permutation = [1, 0]
  return %u : tensor<2x3xf32>
}

// A copy that converts is not a fill with the same value.
// CHECK: func.func @converting_copy
// CHECK: linalg.copy
func.func @converting_copy(%x: i8, %a: tensor<4xi8>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %f = linalg.fill ins(%x : i8) outs(%a : tensor<4xi8>) -> tensor<4xi8>
  %c = linalg.copy ins(%f : tensor<4xi8>) outs(%b : tensor<4xi32>) -> tensor<4xi32>
  return %c : tensor<4xi32>
}

// Only the diagonal comes from the input.
// CHECK: func.func @copies_a_diagonal
// CHECK-NEXT: linalg.generic
func.func @copies_a_diagonal(%from: tensor<4x4xf32>, %to: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(d0) -> (d0, d0)>, affine_map<(d0) -> (d0, d0)>], iterator_types = ["parallel"]
  } ins(%from : tensor<4x4xf32>) outs(%to : tensor<4x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
