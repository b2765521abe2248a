// A transposed matrix.
func.func @main(%a: tensor<256x384xf32>) -> tensor<384x256xf32> {
  %empty = tensor.empty() : tensor<384x256xf32>
  %r = linalg.transpose ins(%a : tensor<256x384xf32>) outs(%empty : tensor<384x256xf32>) permutation = [1, 0]
  return %r : tensor<384x256xf32>
}
