// RUN: --allow-unregistered-dialect --tensors-to-buffers --split-input-file --verify-diagnostics

func.func @no_model(%t: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{'toy.twist' op cannot be bufferized}}
  %r = "toy.twist"(%t) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

func.func @destination_is_needed(%new: tensor<4xf32>, %dest: tensor<4xf32> {bufferization.writable = true}, %i: index)
    -> (tensor<4xf32>, f32) {
  // expected-error @below {{in place, but cannot, because its old contents are read after the write}}
  %r = bufferization.materialize_in_destination %new in %dest : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // expected-note @below {{and this reads them later}}
  %old = tensor.extract %dest[%i] : tensor<4xf32>
  return %r, %old : tensor<4xf32>, f32
}
