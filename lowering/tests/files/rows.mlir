// RUN: --lower-vectors --split-vectors-into-rows

// CHECK-LABEL: @carried
// CHECK-NOT: vector<2x4xi32>
// CHECK: scf.for {{.*}} -> (vector<4xi32>, vector<4xi32>)
// CHECK: arith.select
// CHECK-NOT: vector<2x4xi32>
func.func @carried(%buffer: memref<2x4xi32>, %new: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %start = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : vector<2x4xi32>
  %end = scf.for %i = %c0 to %c2 step %c1 iter_args(%all = %start) -> vector<2x4xi32> {
    %row = vector.extract %all[%i] : vector<4xi32> from vector<2x4xi32>
    %rows = vector.broadcast %row : vector<4xi32> to vector<2x4xi32>
    %sum = arith.addi %all, %rows : vector<2x4xi32>
    %next = vector.insert %new, %sum[%i, 1] : i32 into vector<2x4xi32>
    scf.yield %next : vector<2x4xi32>
  }
  vector.transfer_write %end, %buffer[%c0, %c0] : vector<2x4xi32>, memref<2x4xi32>
  return
}
