// A large product of matrices.
func.func @main(%a: tensor<512x512xf32>, %b: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %init_value = arith.constant 0.0 : f32
  %init_empty = tensor.empty() : tensor<512x512xf32>
  %init = linalg.fill ins(%init_value : f32) outs(%init_empty : tensor<512x512xf32>) -> tensor<512x512xf32>
  %r = linalg.matmul
      ins(%a, %b : tensor<512x512xf32>, tensor<512x512xf32>) outs(%init : tensor<512x512xf32>) -> tensor<512x512xf32>
  return %r : tensor<512x512xf32>
}
