// A matrix times a vector, as in decoding.
func.func @main(%a: tensor<1024x512xf32>, %b: tensor<512xf32>) -> tensor<1024xf32> {
  %init_value = arith.constant 0.0 : f32
  %init_empty = tensor.empty() : tensor<1024xf32>
  %init = linalg.fill ins(%init_value : f32) outs(%init_empty : tensor<1024xf32>) -> tensor<1024xf32>
  %r = linalg.matvec
      ins(%a, %b : tensor<1024x512xf32>, tensor<512xf32>) outs(%init : tensor<1024xf32>) -> tensor<1024xf32>
  return %r : tensor<1024xf32>
}
