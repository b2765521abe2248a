// RUN: --canonicalize --mlir-print-local-scope

// CHECK: func.func @put_back
// CHECK-NEXT: return %arg0
func.func @put_back(%t: tensor<?xf32>, %i: index, %n: index) -> tensor<?xf32> {
  %part = tensor.extract_slice %t[%i] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  %r = tensor.insert_slice %part into %t[%i] [%n] [1] : tensor<?xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}

// The middle type asserts a size that neither end knows, so it stays.
// CHECK: func.func @checked_cast
// CHECK-NEXT: to tensor<4x?xf32>
func.func @checked_cast(%t: tensor<?x?xf32>) -> tensor<?x2xf32> {
  %a = tensor.cast %t : tensor<?x?xf32> to tensor<4x?xf32>
  %b = tensor.cast %a : tensor<4x?xf32> to tensor<?x2xf32>
  return %b : tensor<?x2xf32>
}

// Two dynamic sizes that were merged may be split in another way.
// CHECK: func.func @other_split
// CHECK-NEXT: tensor.collapse_shape
// CHECK-NEXT: tensor.expand_shape
func.func @other_split(%t: tensor<?x?xf32>, %a: index, %b: index) -> tensor<?x?xf32> {
  %c = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %e = tensor.expand_shape %c [[0, 1]] output_shape [%a, %b] : tensor<?xf32> into tensor<?x?xf32>
  return %e : tensor<?x?xf32>
}

// CHECK: func.func @two_pads
// CHECK-NEXT: tensor.pad %arg0 low[3] high[1]
// CHECK-NOT: tensor.pad
func.func @two_pads(%t: tensor<4xf32>, %x: f32) -> tensor<8xf32> {
  %a = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<6xf32>
  %b = tensor.pad %a low[2] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<6xf32> to tensor<8xf32>
  return %b : tensor<8xf32>
}
