// RUN: --tensors-to-buffers --check-by-running

// CHECK-NOT: memref.copy

// Both halves are taken out before either is put back.
func.func @two_live_tiles(%x: f32) -> tensor<8xf32> {
  %whole = tensor.splat %x : tensor<8xf32>
  %low = tensor.extract_slice %whole[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %high = tensor.extract_slice %whole[4] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %new_low = linalg.exp ins(%low : tensor<4xf32>) outs(%low : tensor<4xf32>) -> tensor<4xf32>
  %new_high = linalg.abs ins(%high : tensor<4xf32>) outs(%high : tensor<4xf32>) -> tensor<4xf32>
  %half = tensor.insert_slice %new_low into %whole[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %both = tensor.insert_slice %new_high into %half[4] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %both : tensor<8xf32>
}

func.func @computed_in_a_concatenation_and_a_padding(%a: tensor<4xf32>, %zero: f32) -> tensor<1x10xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %left = linalg.exp ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %right = linalg.abs ins(%a : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %joined = tensor.concat dim(0) %left, %right : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %wide = tensor.empty() : tensor<8xf32>
  %negated = linalg.negf ins(%joined : tensor<8xf32>) outs(%wide : tensor<8xf32>) -> tensor<8xf32>
  %row = tensor.expand_shape %negated [[0, 1]] output_shape [1, 8] : tensor<8xf32> into tensor<1x8xf32>
  %padded = tensor.pad %row low[0, 1] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x8xf32> to tensor<1x10xf32>
  return %padded : tensor<1x10xf32>
}

func.func @double_buffering(%x: f32, %n: index) -> tensor<4xf32> {
  %first = tensor.splat %x : tensor<4xf32>
  %second = tensor.splat %x : tensor<4xf32>
  %r:2 = affine.for %i = 0 to %n iter_args(%from = %first, %to = %second) -> (tensor<4xf32>, tensor<4xf32>) {
    %next = linalg.mul ins(%from, %to : tensor<4xf32>, tensor<4xf32>) outs(%to : tensor<4xf32>) -> tensor<4xf32>
    affine.yield %next, %from : tensor<4xf32>, tensor<4xf32>
  }
  return %r#0 : tensor<4xf32>
}
