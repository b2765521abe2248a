// RUN: --ownership-based-buffer-deallocation --check-by-running

// A tensor can own nothing, so the buffer behind it stays with the block until the tensor's last use.
// CHECK: tensor.extract
// CHECK-NEXT: memref.dealloc
func.func @through_regions(%in: memref<4xf32>, %c: i1, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<4xf32>
  memref.copy %in, %a : memref<4xf32> to memref<4xf32>
  %t = bufferization.to_tensor %a : memref<4xf32> to tensor<4xf32>
  %chosen = scf.if %c -> tensor<4xf32> {
    scf.yield %t : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%carried = %chosen) -> tensor<4xf32> {
    scf.yield %carried : tensor<4xf32>
  }
  %x = tensor.extract %last[%c0] : tensor<4xf32>
  return %x : f32
}
