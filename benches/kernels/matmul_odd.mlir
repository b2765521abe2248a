// A product whose sizes fill no vector.
func.func @main(%a: tensor<97x131xf32>, %b: tensor<131x67xf32>) -> tensor<97x67xf32> {
  %init_value = arith.constant 0.0 : f32
  %init_empty = tensor.empty() : tensor<97x67xf32>
  %init = linalg.fill ins(%init_value : f32) outs(%init_empty : tensor<97x67xf32>) -> tensor<97x67xf32>
  %r = linalg.matmul
      ins(%a, %b : tensor<97x131xf32>, tensor<131x67xf32>) outs(%init : tensor<97x67xf32>) -> tensor<97x67xf32>
  return %r : tensor<97x67xf32>
}
