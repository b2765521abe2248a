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

// -----

// expected-error @below {{has a 'bufferization.buffer_layout' of another rank than tensor<4xf32>}}
func.func @layout_of_a_matrix(%t: tensor<4xf32> {bufferization.buffer_layout = strided<[4, 1]>}) {
  return
}

// -----

ml_program.global private @outside(dense<1> : tensor<2xi8>) : tensor<2xi8>
module {
  func.func @inside() -> tensor<2xi8> {
    // expected-error @below {{names a global of another module}}
    %t = ml_program.global_load_const @outside : tensor<2xi8>
    return %t : tensor<2xi8>
  }
}
