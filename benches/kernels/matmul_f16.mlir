// A product of narrow floats, summed in f32.
func.func @main(%a: tensor<128x256xf16>, %b: tensor<256x256xf16>) -> tensor<128x256xf32> {
  %init_value = arith.constant 0.0 : f32
  %init_empty = tensor.empty() : tensor<128x256xf32>
  %init = linalg.fill ins(%init_value : f32) outs(%init_empty : tensor<128x256xf32>) -> tensor<128x256xf32>
  %r = linalg.matmul
      ins(%a, %b : tensor<128x256xf16>, tensor<256x256xf16>) outs(%init : tensor<128x256xf32>) -> tensor<128x256xf32>
  return %r : tensor<128x256xf32>
}
