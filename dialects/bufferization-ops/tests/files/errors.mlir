// RUN: --split-input-file --verify-diagnostics

func.func @f(%t: tensor<4xf32>, %m: memref<4xf32>) {
  // expected-error @+1 {{needs 'writable' when its destination is a memref}}
  bufferization.materialize_in_destination %t in %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{tensor<5xf32>}}
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<5xf32>
  return
}

// -----

// expected-error @+1 {{needs a memref layout for 'bufferization.buffer_layout'}}
func.func private @f(tensor<4xf32> {bufferization.buffer_layout = 3})
