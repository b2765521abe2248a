// RUN: --one-shot-bufferize=bufferize-function-boundaries --check-by-running

func.func private @both(%a: tensor<4xi32>, %b: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  return %a, %b : tensor<4xi32>, tensor<4xi32>
}

// Each result that moves to a new buffer is contiguous from there on.
// CHECK: into memref<2x2xi32>
// CHECK: into memref<2x2xi32>
func.func @reshape_both(%x: i32, %i: index) -> (tensor<2x2xi32>, tensor<2x2xi32>) {
  %ones = arith.constant dense<1> : tensor<4xi32>
  %twos = arith.constant dense<2> : tensor<4xi32>
  %a, %b = call @both(%ones, %twos) : (tensor<4xi32>, tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>)
  %p = tensor.insert %x into %a[%i] : tensor<4xi32>
  %q = tensor.insert %x into %b[%i] : tensor<4xi32>
  %left = tensor.expand_shape %p [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %right = tensor.expand_shape %q [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  return %left, %right : tensor<2x2xi32>, tensor<2x2xi32>
}
