// Arithmetic on narrow floats.
func.func @main(%a: tensor<256x384xf16>) -> tensor<256x384xf16> {
  %square = arith.mulf %a, %a : tensor<256x384xf16>
  %r = arith.addf %square, %a : tensor<256x384xf16>
  return %r : tensor<256x384xf16>
}
