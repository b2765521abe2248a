// RUN: --optimize-tensors --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @through_an_expansion(
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
func.func @through_an_expansion(%a: tensor<6xi32>, %o: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %e = tensor.empty() : tensor<6xi32>
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} ins(%a : tensor<6xi32>) outs(%e : tensor<6xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.muli %e0, %e0 : i32
    linalg.yield %y : i32
  } -> tensor<6xi32>
  %q = tensor.expand_shape %p [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]} ins(%q : tensor<2x3xi32>) outs(%o : tensor<2x3xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.subi %e1, %e0 : i32
    linalg.yield %y : i32
  } -> tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}

// CHECK-LABEL: @through_a_collapse(
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
func.func @through_a_collapse(%a: tensor<2x3xi32>, %o: tensor<6xi32>) -> tensor<6xi32> {
  %e = tensor.empty() : tensor<2x3xi32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]} ins(%a : tensor<2x3xi32>) outs(%e : tensor<2x3xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.muli %e0, %e0 : i32
    linalg.yield %y : i32
  } -> tensor<2x3xi32>
  %q = tensor.collapse_shape %p [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} ins(%q : tensor<6xi32>) outs(%o : tensor<6xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.subi %e1, %e0 : i32
    linalg.yield %y : i32
  } -> tensor<6xi32>
  return %r : tensor<6xi32>
}

// CHECK-LABEL: @a_cheap_op_goes_into_each_user(
// CHECK-COUNT-2: arith.extsi
func.func @a_cheap_op_goes_into_each_user(%a: tensor<64xi8>, %o: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %e = tensor.empty() : tensor<64xi32>
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} ins(%a : tensor<64xi8>) outs(%e : tensor<64xi32>) {
  ^bb0(%e0: i8, %e1: i32):
    %y = arith.extsi %e0 : i8 to i32
    linalg.yield %y : i32
  } -> tensor<64xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
    iterator_types = ["reduction"]} ins(%p : tensor<64xi32>) outs(%o : tensor<i32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.addi %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<i32>
  %s = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
    iterator_types = ["reduction"]} ins(%p : tensor<64xi32>) outs(%o : tensor<i32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.xori %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<i32>
  return %r, %s : tensor<i32>, tensor<i32>
}

// CHECK-LABEL: @constants_are_computed(
// CHECK: dense<[4, 5, 10]>
func.func @constants_are_computed() -> tensor<3xi32> {
  %k = arith.constant dense<[4, 4, 8]> : tensor<3xi32>
  %e = tensor.empty() : tensor<3xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} ins(%k : tensor<3xi32>) outs(%e : tensor<3xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %y = arith.xori %e0, %n : i32
    linalg.yield %y : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// CHECK-LABEL: @buffers_are_left_alone(
// CHECK: linalg.fill
func.func @buffers_are_left_alone(%m: memref<2xi32>, %x: i32) {
  linalg.fill ins(%x : i32) outs(%m : memref<2xi32>)
  return
}
