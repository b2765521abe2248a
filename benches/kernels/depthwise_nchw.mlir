// A depthwise convolution with channels first.
func.func @main(%a: tensor<1x240x18x18xf32>, %b: tensor<240x5x5xf32>) -> tensor<1x240x14x14xf32> {
  %init_value = arith.constant 0.0 : f32
  %init_empty = tensor.empty() : tensor<1x240x14x14xf32>
  %init = linalg.fill ins(%init_value : f32) outs(%init_empty : tensor<1x240x14x14xf32>) -> tensor<1x240x14x14xf32>
  %r = linalg.depthwise_conv_2d_nchw_chw {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<1x240x18x18xf32>, tensor<240x5x5xf32>) outs(%init : tensor<1x240x14x14xf32>) -> tensor<1x240x14x14xf32>
  return %r : tensor<1x240x14x14xf32>
}
