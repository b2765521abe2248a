// Many tiny products, as in geometry.
func.func @main(%a: tensor<4096x4x4xf32>, %b: tensor<4096x4x4xf32>) -> tensor<4096x4x4xf32> {
  %init_value = arith.constant 0.0 : f32
  %init_empty = tensor.empty() : tensor<4096x4x4xf32>
  %init = linalg.fill ins(%init_value : f32) outs(%init_empty : tensor<4096x4x4xf32>) -> tensor<4096x4x4xf32>
  %r = linalg.batch_matmul
      ins(%a, %b : tensor<4096x4x4xf32>, tensor<4096x4x4xf32>) outs(%init : tensor<4096x4x4xf32>) -> tensor<4096x4x4xf32>
  return %r : tensor<4096x4x4xf32>
}
