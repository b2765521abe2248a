// RUN: --tensors-to-buffers --check-by-running

// CHECK-LABEL: @write_to_a_slice_of_stride_zero(
// CHECK: memref.alloc() {{.*}} memref<3xi32>
func.func @write_to_a_slice_of_stride_zero(%t: tensor<5xi32> {bufferization.writable = true}, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %same = tensor.extract_slice %t[1] [3] [0] : tensor<5xi32> to tensor<3xi32>
  %new = tensor.insert %x into %same[%c0] : tensor<3xi32>
  %sum = linalg.add ins(%new, %new : tensor<3xi32>, tensor<3xi32>) outs(%new : tensor<3xi32>) -> tensor<3xi32>
  %last = tensor.extract %sum[%c2] : tensor<3xi32>
  return %last : i32
}

// CHECK-LABEL: @reading_needs_no_copy(
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @reading_needs_no_copy(%t: tensor<50xi32>, %stride: index, %i: index) -> i32 {
  %part = tensor.extract_slice %t[1] [3] [%stride] : tensor<50xi32> to tensor<3xi32>
  %x = tensor.extract %part[%i] : tensor<3xi32>
  return %x : i32
}

// What was inserted last stands for all, so the slice is not the source.
// CHECK-LABEL: @extract_what_was_inserted(
// CHECK: memref.subview
func.func @extract_what_was_inserted(%part: tensor<3xi32>, %t: tensor<50xi32>, %stride: index) -> tensor<3xi32> {
  %whole = tensor.insert_slice %part into %t[1] [3] [%stride] : tensor<3xi32> into tensor<50xi32>
  %again = tensor.extract_slice %whole[1] [3] [%stride] : tensor<50xi32> to tensor<3xi32>
  return %again : tensor<3xi32>
}
