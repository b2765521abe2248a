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
