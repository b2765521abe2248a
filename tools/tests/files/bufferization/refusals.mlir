// RUN: "--one-shot-bufferize=bufferize-function-boundaries allow-unknown-ops" --split-input-file --verify-diagnostics

func.func private @on_tensors(tensor<3xi32>)

func.func @address() -> ((tensor<3xi32>) -> ()) {
  // expected-error @+1 {{takes the address of a function on tensors}}
  %f = constant @on_tensors : (tensor<3xi32>) -> ()
  return %f : (tensor<3xi32>) -> ()
}

// -----

func.func @slice(%t: tensor<6xi32> {bufferization.buffer_layout = affine_map<(i) -> (i floordiv 2, i mod 2)>})
    -> tensor<3xi32> {
  // expected-error @+1 {{needs a strided layout}}
  %part = tensor.extract_slice %t[0] [3] [1] : tensor<6xi32> to tensor<3xi32>
  return %part : tensor<3xi32>
}
