// RUN: --one-shot-bufferize=copy-before-write --check-by-running

// With no analysis to refuse it, a destination whose old contents are still needed is replaced by a new buffer.
// CHECK: memref.alloc
// CHECK: memref.alloc
// CHECK: memref.alloc
// CHECK-NEXT: memref.copy
// CHECK: memref.load %alloc[
func.func @destination_is_needed(%old: f32, %new: f32, %i: index) -> (f32, f32) {
  %dest = tensor.splat %old : tensor<4xf32>
  %source = tensor.splat %new : tensor<4xf32>
  %written = bufferization.materialize_in_destination %source in %dest : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %before = tensor.extract %dest[%i] : tensor<4xf32>
  %after = tensor.extract %written[%i] : tensor<4xf32>
  return %before, %after : f32, f32
}
