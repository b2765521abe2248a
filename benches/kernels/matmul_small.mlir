// Many small products, as in attention.
func.func @main(%a: tensor<256x12x16xf32>, %b: tensor<256x16x12xf32>) -> tensor<256x12x12xf32> {
  %init_value = arith.constant 0.0 : f32
  %init_empty = tensor.empty() : tensor<256x12x12xf32>
  %init = linalg.fill ins(%init_value : f32) outs(%init_empty : tensor<256x12x12xf32>) -> tensor<256x12x12xf32>
  %r = linalg.batch_matmul
      ins(%a, %b : tensor<256x12x16xf32>, tensor<256x16x12xf32>) outs(%init : tensor<256x12x12xf32>) -> tensor<256x12x12xf32>
  return %r : tensor<256x12x12xf32>
}
