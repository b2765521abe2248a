// RUN: --tensors-to-buffers=donate-arguments --check-by-running

// CHECK: @step(%arg0: memref<8x4xf32> {purlin.donated}, %arg1: memref<4xf32> {purlin.donated}
// CHECK-NOT: memref.copy
// CHECK: memref.dealloc %arg1
// CHECK-NEXT: return %arg0
func.func @step(%cache: tensor<8x4xf32>, %token: tensor<4xf32>, %at: index) -> tensor<8x4xf32> {
  %row = tensor.extract_slice %cache[%at, 0] [1, 4] [1, 1] : tensor<8x4xf32> to tensor<4xf32>
  %new = linalg.exp ins(%token : tensor<4xf32>) outs(%row : tensor<4xf32>) -> tensor<4xf32>
  %updated = tensor.insert_slice %new into %cache[%at, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>
  return %updated : tensor<8x4xf32>
}
