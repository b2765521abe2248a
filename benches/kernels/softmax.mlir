// The softmax of each row.
func.func @main(%a: tensor<256x384xf32>) -> tensor<256x384xf32> {
  %empty = tensor.empty() : tensor<256x384xf32>
  %r = linalg.softmax dimension(1) ins(%a : tensor<256x384xf32>) outs(%empty : tensor<256x384xf32>) -> tensor<256x384xf32>
  return %r : tensor<256x384xf32>
}
