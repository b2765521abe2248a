// RUN: --buffer-deallocation-pipeline --check-by-running --verify-diagnostics

// A buffer that leaves as a tensor is neither freed nor a leak.
// CHECK: memref.alloc
// CHECK-NOT: memref.dealloc
// CHECK: return
func.func @filled(%x: f32) -> tensor<4xf32> {
  %buffer = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%buffer : memref<4xf32>)
  // expected-warning @below {{tensors remain}}
  %tensor = bufferization.to_tensor %buffer : memref<4xf32> to tensor<4xf32>
  return %tensor : tensor<4xf32>
}
