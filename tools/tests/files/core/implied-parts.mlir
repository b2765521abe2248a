// RUN: --canonicalize --check-by-running

// CHECK-LABEL: @product_in_either_order(
// CHECK: linalg.dot ins
func.func @product_in_either_order(%v: memref<3xi8>, %sum: memref<i8>) {
  "linalg.dot"(%v, %v, %sum) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: i8, %y: i8, %out: i8):
    %product = arith.muli %y, %x : i8
    %new = arith.addi %product, %out : i8
    linalg.yield %new : i8
  }) : (memref<3xi8>, memref<3xi8>, memref<i8>) -> ()
  return
}

// CHECK-LABEL: @constant_moves_out_of_the_body(
// CHECK: arith.constant 1.0
// CHECK: linalg.reciprocal ins
func.func @constant_moves_out_of_the_body(%t: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.reciprocal ins(%t : tensor<3xf32>) outs(%t : tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: @dot_with_another_body(
// CHECK: "linalg.dot"
// CHECK: arith.maxsi
func.func @dot_with_another_body(%v: memref<3xi8>, %sum: memref<i8>) {
  "linalg.dot"(%v, %v, %sum) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: i8, %y: i8, %out: i8):
    %product = arith.muli %x, %y : i8
    %new = arith.maxsi %out, %product : i8
    linalg.yield %new : i8
  }) : (memref<3xi8>, memref<3xi8>, memref<i8>) -> ()
  return
}

// CHECK-LABEL: @fill_that_adds(
// CHECK: "linalg.fill"
// CHECK: tensor.extract
func.func @fill_that_adds(%t: tensor<3xi8>, %value: i8) -> i8 {
  %filled = "linalg.fill"(%value, %t) <{operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%x: i8, %out: i8):
    %new = arith.addi %x, %out : i8
    linalg.yield %new : i8
  }) : (i8, tensor<3xi8>) -> tensor<3xi8>
  %c1 = arith.constant 1 : index
  %element = tensor.extract %filled[%c1] : tensor<3xi8>
  return %element : i8
}

// CHECK-LABEL: @transpose_that_squares(
// CHECK: "linalg.transpose"
// CHECK: arith.muli
func.func @transpose_that_squares(%t: tensor<3x3xi8>) -> tensor<3x3xi8> {
  %once = "linalg.transpose"(%t, %t) <{permutation = array<i64: 1, 0>}> ({
  ^bb0(%x: i8, %out: i8):
    %new = arith.muli %x, %x : i8
    linalg.yield %new : i8
  }) : (tensor<3x3xi8>, tensor<3x3xi8>) -> tensor<3x3xi8>
  %twice = linalg.transpose ins(%once : tensor<3x3xi8>) outs(%t : tensor<3x3xi8>) permutation = [1, 0]
  return %twice : tensor<3x3xi8>
}

// CHECK-LABEL: @attributes_that_look_like_a_region(
// CHECK: "scf.reduce"() {user.mark}
func.func @attributes_that_look_like_a_region(%m: memref<?xindex>, %from: index, %to: index, %step: index) {
  scf.parallel (%i) = (%from) to (%to) step (%step) {
    memref.store %i, %m[%i] : memref<?xindex>
    "scf.reduce"() {user.mark} : () -> ()
  }
  return
}

// CHECK-LABEL: @sum_of_indices(
// CHECK: "linalg.add"
// CHECK: arith.addi {{.*}} : index
func.func @sum_of_indices(%t: tensor<3xindex>) -> tensor<3xindex> {
  %r = linalg.add ins(%t, %t : tensor<3xindex>, tensor<3xindex>) outs(%t : tensor<3xindex>) -> tensor<3xindex>
  return %r : tensor<3xindex>
}
