// RUN: --split-input-file --verify-diagnostics

func.func @f(%t: tensor<4xi32>) {
  // expected-error @+1 {{needs elements of one width}}
  %r = tensor.bitcast %t : tensor<4xi32> to tensor<4xf64>
  return
}

// -----

func.func @f(%t: tensor<4xi32>) {
  // expected-error @+1 {{needs a slice of shape 2, perhaps without unit dimensions}}
  %r = tensor.extract_slice %t[0] [2] [1] : tensor<4xi32> to tensor<3xi32>
  return
}

// -----

func.func @f(%t: tensor<4xi32>, %shape: tensor<2x2xindex>) {
  // expected-error @+1 {{a 1-D tensor of signless integers or indices}}
  %r = tensor.reshape %t(%shape) : (tensor<4xi32>, tensor<2x2xindex>) -> tensor<?x?xi32>
  return
}

// -----

func.func @f(%t: tensor<2x3x4xi32>) {
  // expected-error @+1 {{tensor<24xi32>}}
  %r = tensor.collapse_shape %t [[0], [1, 2]] : tensor<2x3x4xi32> into tensor<24xi32>
  return
}
