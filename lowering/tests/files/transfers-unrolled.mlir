// RUN: "--convert-vector-to-scf=full-unroll lower-tensors lower-scalable target-rank=0" --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @rows(
// CHECK-COUNT-6: vector.transfer_read {{.*}} vector<i32>
func.func @rows(%m: memref<4x4xi32>, %n: index, %x: i32) -> vector<2x3xi32> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i = arith.remui %n, %c4 : index
  %r = vector.transfer_read %m[%i, %c1], %x : memref<4x4xi32>, vector<2x3xi32>
  return %r : vector<2x3xi32>
}

// CHECK-LABEL: @transposed_with_a_mask(
// CHECK-COUNT-6: vector.transfer_read
// CHECK: vector.transpose
func.func @transposed_with_a_mask(%m: memref<4x4xi32>, %n: index, %x: i32, %k: vector<3x2xi1>) -> vector<2x3xi32> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i = arith.remui %n, %c4 : index
  %r = vector.transfer_read %m[%i, %c1], %x, %k {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<4x4xi32>, vector<2x3xi32>
  return %r : vector<2x3xi32>
}

// CHECK-LABEL: @a_repeat_between_two_dimensions(
// CHECK-COUNT-12: vector.transfer_read
func.func @a_repeat_between_two_dimensions(%m: memref<4x2x4xi32>, %n: index, %x: i32, %k: vector<2x3xi1>) -> vector<3x2x2xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %i = arith.remui %n, %c4 : index
  %r = vector.transfer_read %m[%i, %c1, %c2], %x, %k {permutation_map = affine_map<(i, j, k) -> (k, 0, i)>} : memref<4x2x4xi32>, vector<3x2x2xi32>
  return %r : vector<3x2x2xi32>
}

// CHECK-LABEL: @into_a_tensor(
// CHECK-COUNT-6: vector.transfer_write
func.func @into_a_tensor(%t: tensor<4x4xi32>, %n: index, %a: vector<2x3xi32>, %k: vector<2x3xi1>) -> tensor<4x4xi32> {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %i = arith.remui %n, %c4 : index
  %r = vector.transfer_write %a, %t[%i, %c2], %k : vector<2x3xi32>, tensor<4x4xi32>
  return %r : tensor<4x4xi32>
}

// CHECK-LABEL: @down_a_column(
// CHECK-COUNT-2: vector.transfer_write
func.func @down_a_column(%m: memref<4x4xi32>, %n: index, %a: vector<2xi32>) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %i = arith.remui %n, %c4 : index
  vector.transfer_write %a, %m[%i, %c2] {permutation_map = affine_map<(i, j) -> (i)>} : vector<2xi32>, memref<4x4xi32>
  return
}

// CHECK-LABEL: @a_scalable_count_of_rows_gets_a_loop(
// CHECK: vector.vscale
// CHECK: scf.for
func.func @a_scalable_count_of_rows_gets_a_loop(%m: memref<4x4xi32>, %a: vector<[2]x2xi32>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %a, %m[%c0, %c0] : vector<[2]x2xi32>, memref<4x4xi32>
  return
}
