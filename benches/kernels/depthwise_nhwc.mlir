// A depthwise convolution with channels last.
func.func @main(%a: tensor<1x30x30x96xf32>, %b: tensor<3x3x96xf32>) -> tensor<1x28x28x96xf32> {
  %init_value = arith.constant 0.0 : f32
  %init_empty = tensor.empty() : tensor<1x28x28x96xf32>
  %init = linalg.fill ins(%init_value : f32) outs(%init_empty : tensor<1x28x28x96xf32>) -> tensor<1x28x28x96xf32>
  %r = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<1x30x30x96xf32>, tensor<3x3x96xf32>) outs(%init : tensor<1x28x28x96xf32>) -> tensor<1x28x28x96xf32>
  return %r : tensor<1x28x28x96xf32>
}
