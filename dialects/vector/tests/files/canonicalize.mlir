// RUN: --canonicalize --check-by-running

// CHECK: @written_then_read
// CHECK-NEXT: return %arg1
func.func @written_then_read(%t: tensor<8xf32>, %v: vector<4xf32>, %pad: f32) -> vector<4xf32> {
  %two = arith.constant 2 : index
  %written = vector.transfer_write %v, %t[%two] : vector<4xf32>, tensor<8xf32>
  %read = vector.transfer_read %written[%two], %pad : tensor<8xf32>, vector<4xf32>
  return %read : vector<4xf32>
}

// CHECK: @past_the_end
// CHECK-NOT: in_bounds
func.func @past_the_end(%t: tensor<8xf32>, %pad: f32) -> vector<4xf32> {
  %five = arith.constant 5 : index
  %read = vector.transfer_read %t[%five], %pad : tensor<8xf32>, vector<4xf32>
  return %read : vector<4xf32>
}
