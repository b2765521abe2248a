// A quantized product.
func.func @main(%a: tensor<128x256xi8>, %b: tensor<256x256xi8>) -> tensor<128x256xi32> {
  %init_value = arith.constant 0 : i32
  %init_empty = tensor.empty() : tensor<128x256xi32>
  %init = linalg.fill ins(%init_value : i32) outs(%init_empty : tensor<128x256xi32>) -> tensor<128x256xi32>
  %r = linalg.matmul
      ins(%a, %b : tensor<128x256xi8>, tensor<256x256xi8>) outs(%init : tensor<128x256xi32>) -> tensor<128x256xi32>
  return %r : tensor<128x256xi32>
}
