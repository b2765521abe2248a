// RUN: --canonicalize --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @read_past_another_write(
// CHECK-NEXT: return %arg1
func.func @read_past_another_write(%t: tensor<8xi32>, %a: vector<2xi32>, %b: vector<2xi32>, %x: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %p = vector.transfer_write %a, %t[%c0]  : vector<2xi32>, tensor<8xi32>
  %q = vector.transfer_write %b, %p[%c4]  : vector<2xi32>, tensor<8xi32>
  %r = vector.transfer_read %q[%c0], %x  : tensor<8xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

// CHECK-LABEL: @read_in_another_order(
// CHECK-NEXT: vector.broadcast
// CHECK-NEXT: vector.transpose
func.func @read_in_another_order(%t: tensor<2x3xi32>, %a: vector<2x3xi32>, %x: i32) -> vector<3x4x2xi32> {
  %c0 = arith.constant 0 : index
  %p = vector.transfer_write %a, %t[%c0, %c0]  : vector<2x3xi32>, tensor<2x3xi32>
  %r = vector.transfer_read %p[%c0, %c0], %x {permutation_map = affine_map<(i, j) -> (j, 0, i)>} : tensor<2x3xi32>, vector<3x4x2xi32>
  return %r : vector<3x4x2xi32>
}

// CHECK-LABEL: @overwritten_write(
// CHECK-COUNT-2: vector.transfer_write
// CHECK-NEXT: return
func.func @overwritten_write(%t: tensor<8xi32>, %a: vector<2xi32>, %b: vector<2xi32>) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %p = vector.transfer_write %a, %t[%c0]  : vector<2xi32>, tensor<8xi32>
  %q = vector.transfer_write %a, %p[%c4]  : vector<2xi32>, tensor<8xi32>
  %r = vector.transfer_write %b, %q[%c0]  : vector<2xi32>, tensor<8xi32>
  return %r : tensor<8xi32>
}

// CHECK-LABEL: @written_back(
// CHECK-NEXT: return %arg0, %arg0
func.func @written_back(%t: tensor<4xi32>, %o: tensor<4xi32>, %x: i32) -> (tensor<4xi32>, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %p = vector.transfer_read %t[%c0], %x  : tensor<4xi32>, vector<4xi32>
  %r = vector.transfer_write %p, %t[%c0]  : vector<4xi32>, tensor<4xi32>
  %s = vector.transfer_write %p, %o[%c0]  : vector<4xi32>, tensor<4xi32>
  return %r, %s : tensor<4xi32>, tensor<4xi32>
}

// CHECK-LABEL: @cast_bases_and_a_full_mask(
// CHECK: vector.transfer_read %arg0[%c1], %arg2 {in_bounds = [true]} : tensor<4xi32>
// CHECK: vector.store %0, %arg1
func.func @cast_bases_and_a_full_mask(%t: tensor<4xi32>, %m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = vector.constant_mask [2] : vector<2xi1>
  %p = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %q = memref.cast %m : memref<4xi32> to memref<?xi32>
  %v = vector.transfer_read %p[%c1], %x, %k : tensor<?xi32>, vector<2xi32>
  vector.store %v, %q[%c0] : memref<?xi32>, vector<2xi32>
  return
}

// CHECK-LABEL: @scratch_tensor_before_an_insertion(
// CHECK: tensor.extract_slice %arg0[2] [3]
// CHECK: vector.transfer_write {{.*}} : vector<4xi32>, tensor<3xi32>
func.func @scratch_tensor_before_an_insertion(%t: tensor<8xi32>, %a: vector<4xi32>) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %e = tensor.empty() : tensor<4xi32>
  %p = vector.transfer_write %a, %e[%c0]  : vector<4xi32>, tensor<4xi32>
  %q = tensor.extract_slice %p[0] [3] [1] : tensor<4xi32> to tensor<3xi32>
  %r = tensor.insert_slice %q into %t[2] [3] [1] : tensor<3xi32> into tensor<8xi32>
  return %r : tensor<8xi32>
}
