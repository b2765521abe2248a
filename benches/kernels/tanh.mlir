// A function that is expanded inline.
func.func @main(%a: tensor<256x384xf32>) -> tensor<256x384xf32> {
  %r = math.tanh %a : tensor<256x384xf32>
  return %r : tensor<256x384xf32>
}
