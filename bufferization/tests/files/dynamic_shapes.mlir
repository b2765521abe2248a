// RUN: --tensors-to-buffers --check-by-running

// CHECK-LABEL: @joined
// CHECK: %[[TOTAL:.*]] = arith.addi
// CHECK: memref.alloc(%[[TOTAL]])
func.func @joined(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %both = tensor.concat dim(0) %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %both : tensor<?xf32>
}

// The region may divide by zero at an index of the source, so it runs only for the padding.
// CHECK-LABEL: @padded_by_index
// CHECK: scf.if
// CHECK: } else {
// CHECK: arith.divui
func.func @padded_by_index(%t: tensor<?xindex>, %x: index) -> tensor<?xindex> {
  %padded = tensor.pad %t low[0] high[2] {
  ^bb0(%i: index):
    %quotient = arith.divui %x, %i : index
    tensor.yield %quotient : index
  } : tensor<?xindex> to tensor<?xindex>
  return %padded : tensor<?xindex>
}

// CHECK-LABEL: @masked_write
// CHECK: vector.mask %arg2 { vector.transfer_write %arg1, %alloc
func.func @masked_write(%t: tensor<4xf32>, %v: vector<4xf32>, %mask: vector<4xi1>) -> tensor<4xf32> {
  %first = arith.constant 0 : index
  %new = vector.mask %mask {
    vector.transfer_write %v, %t[%first] : vector<4xf32>, tensor<4xf32>
  } : vector<4xi1> -> tensor<4xf32>
  return %new : tensor<4xf32>
}
