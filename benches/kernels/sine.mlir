// A function of angles, as in a rotary embedding.
func.func @main(%a: tensor<256x384xf32>) -> tensor<256x384xf32> {
  %r = math.sin %a : tensor<256x384xf32>
  return %r : tensor<256x384xf32>
}
