// RUN: --lower-vectors

// CHECK-LABEL: @rows_of_a_sum
// CHECK-COUNT-2: vector.load
// CHECK-COUNT-2: arith.addf {{.*}} : vector<4xf32>
// CHECK-COUNT-2: vector.store
func.func @rows_of_a_sum(%buffer: memref<2x4xf32>, %pad: f32) {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %buffer[%c0, %c0], %pad : memref<2x4xf32>, vector<2x4xf32>
  %1 = arith.addf %0, %0 : vector<2x4xf32>
  vector.transfer_write %1, %buffer[%c0, %c0] : vector<2x4xf32>, memref<2x4xf32>
  return
}
