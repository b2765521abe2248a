// A strided depthwise convolution with channels first.
func.func @main(%a: tensor<1x64x57x57xf32>, %b: tensor<64x3x3xf32>) -> tensor<1x64x28x28xf32> {
  %init_value = arith.constant 0.0 : f32
  %init_empty = tensor.empty() : tensor<1x64x28x28xf32>
  %init = linalg.fill ins(%init_value : f32) outs(%init_empty : tensor<1x64x28x28xf32>) -> tensor<1x64x28x28xf32>
  %r = linalg.depthwise_conv_2d_nchw_chw {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<1x64x57x57xf32>, tensor<64x3x3xf32>) outs(%init : tensor<1x64x28x28xf32>) -> tensor<1x64x28x28xf32>
  return %r : tensor<1x64x28x28xf32>
}
