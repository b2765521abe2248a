// RUN: --loop-invariant-subset-hoisting --check-by-running

// CHECK: tensor.extract_slice %arg0[2] [4] [1]
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.yield
// CHECK: tensor.insert_slice
func.func @same_part(%t: tensor<8xi32>, %n: index) -> tensor<8xi32> {
  %one = arith.constant 1 : index
  %r = scf.for %i = %one to %n step %one iter_args(%whole = %t) -> tensor<8xi32> {
    %part = tensor.extract_slice %whole[2] [4] [1] : tensor<8xi32> to tensor<4xi32>
    %doubled = arith.addi %part, %part : tensor<4xi32>
    %next = tensor.insert_slice %doubled into %whole[2] [4] [1] : tensor<4xi32> into tensor<8xi32>
    scf.yield %next : tensor<8xi32>
  }
  return %r : tensor<8xi32>
}

// The last lane is dropped by each write, and is padding again in each read.
// CHECK: func.func @sticks_out
// CHECK: scf.for
// CHECK-NEXT: vector.transfer_read
func.func @sticks_out(%t: tensor<3xi32>, %n: index, %pad: i32) -> tensor<3xi32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %zero to %n step %one iter_args(%whole = %t) -> tensor<3xi32> {
    %v = vector.transfer_read %whole[%zero], %pad : tensor<3xi32>, vector<4xi32>
    %last = vector.extract %v[3] : i32 from vector<4xi32>
    %spread = vector.broadcast %last : i32 to vector<4xi32>
    %sum = arith.addi %v, %spread : vector<4xi32>
    %next = vector.transfer_write %sum, %whole[%zero] : vector<4xi32>, tensor<3xi32>
    scf.yield %next : tensor<3xi32>
  }
  return %r : tensor<3xi32>
}
