// RUN: --tensors-to-buffers --check-by-running

// CHECK: @argument_stays(%arg0: memref<4xf32>, %arg1: f32, %arg2: index) -> memref<4xf32>
// CHECK: memref.copy %arg0, %alloc
// CHECK: memref.store %arg1, %alloc[%arg2]
// CHECK: return %alloc
func.func @argument_stays(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new : tensor<4xf32>
}

// CHECK: @writable_argument
// CHECK-NOT: memref.alloc
// CHECK: memref.store %arg1, %arg0[%arg2]
func.func @writable_argument(%t: tensor<4xf32> {bufferization.writable = true}, %x: f32, %i: index, %j: index) -> f32 {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  %read = tensor.extract %new[%j] : tensor<4xf32>
  return %read : f32
}

// CHECK: @one_value_twice
// CHECK: return %alloc, %alloc_0
func.func @one_value_twice(%x: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %t = tensor.splat %x : tensor<4xf32>
  return %t, %t : tensor<4xf32>, tensor<4xf32>
}

// One buffer serves the whole chain, and a scratch buffer is allocated once for all iterations.
// CHECK: @memory_is_reused
// CHECK: memref.alloc
// CHECK: affine.for
// CHECK-NOT: memref.alloc
// CHECK: }
// CHECK-NEXT: memref.dealloc
func.func @memory_is_reused(%a: tensor<4xf32>, %n: index) {
  %empty = tensor.empty() : tensor<4xf32>
  affine.for %i = 0 to %n {
    %b = linalg.exp ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
    %c = linalg.negf ins(%b : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
    %seen = tensor.extract %c[%i] : tensor<4xf32>
    vector.print %seen : f32
  }
  return
}

// The broadcast must read the buffer before the store changes it, though delaying it would save memory.
// CHECK: @tensor_of_a_buffer
// CHECK: linalg.broadcast
// CHECK: memref.store
func.func @tensor_of_a_buffer(%m: memref<2xf32>, %x: f32, %i: index) -> tensor<3x2xf32> {
  %row = bufferization.to_tensor %m restrict : memref<2xf32> to tensor<2xf32>
  %empty = tensor.empty() : tensor<3x2xf32>
  %rows = linalg.broadcast ins(%row : tensor<2xf32>) outs(%empty : tensor<3x2xf32>) dimensions = [0]
  memref.store %x, %m[%i] : memref<2xf32>
  return %rows : tensor<3x2xf32>
}
