// RUN: --canonicalize

// CHECK: func.func @repeated
// CHECK-NEXT: %0 = arith.ori %arg2, %arg3
// CHECK-NEXT: bufferization.dealloc (%arg0 : memref<2xf32>) if (%0) retain (%arg1 : memref<2xf32>)
// CHECK-NEXT: return %1, %1
func.func @repeated(%m: memref<2xf32>, %kept: memref<2xf32>, %p: i1, %q: i1) -> (i1, i1) {
  %r:2 = bufferization.dealloc (%m, %m : memref<2xf32>, memref<2xf32>) if (%p, %q)
    retain (%kept, %kept : memref<2xf32>, memref<2xf32>)
  return %r#0, %r#1 : i1, i1
}

// The buffer is written, so a load from it is not an element of the tensor.
// CHECK: func.func @written
// CHECK: memref.load
func.func @written(%t: tensor<f32>, %x: f32) -> f32 {
  %m = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  memref.store %x, %m[] : memref<f32>
  %y = memref.load %m[] : memref<f32>
  return %y : f32
}
