// A power with a constant exponent, as in a normalisation.
func.func @main(%a: tensor<256x384xf32>) -> tensor<256x384xf32> {
  %two = arith.constant dense<2.0> : tensor<256x384xf32>
  %r = math.powf %a, %two : tensor<256x384xf32>
  return %r : tensor<256x384xf32>
}
