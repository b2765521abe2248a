// RUN: --transform-interpreter --verify-diagnostics --check-by-running --mlir-print-local-scope --split-input-file

// CHECK-LABEL: @elements(
// CHECK-NOT: vector.transpose
// CHECK-COUNT-6: vector.insert {{.*}} i32 into
func.func @elements(%a: vector<2x3xi32>) -> vector<3x2xi32> {
  %r = vector.transpose %a, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  return %r : vector<3x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_transpose
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @rows(
// CHECK-NOT: vector.transpose
// CHECK-COUNT-6: vector.insert {{.*}} vector<4xi32> into
func.func @rows(%a: vector<2x3x4xi32>) -> vector<3x2x4xi32> {
  %r = vector.transpose %a, [1, 0, 2] : vector<2x3x4xi32> to vector<3x2x4xi32>
  return %r : vector<3x2x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_transpose
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_shuffle(
// CHECK-NOT: vector.transpose
// CHECK: vector.shuffle {{.*}} [0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11]
// CHECK-NOT: vector.shuffle
func.func @one_shuffle(%a: vector<2x3x2xi32>) -> vector<3x2x2xi32> {
  %r = vector.transpose %a, [1, 2, 0] : vector<2x3x2xi32> to vector<3x2x2xi32>
  return %r : vector<3x2x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_transpose lowering_strategy = shuffle_1d
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @sixteen_rows(
// CHECK-NOT: vector.transpose
// CHECK-COUNT-64: vector.shuffle
func.func @sixteen_rows(%a: vector<16x16xi32>) -> vector<16x16xi32> {
  %r = vector.transpose %a, [1, 0] : vector<16x16xi32> to vector<16x16xi32>
  return %r : vector<16x16xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_transpose lowering_strategy = shuffle_16x16
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @rows_of_eight_floats(
// CHECK-NOT: vector.transpose
// CHECK-COUNT-8: vector.shuffle {{.*}} : vector<8xf32>, vector<8xf32>
func.func @rows_of_eight_floats(%a: vector<4x1x8xf32>) -> vector<8x1x4xf32> {
  %r = vector.transpose %a, [2, 1, 0] : vector<4x1x8xf32> to vector<8x1x4xf32>
  return %r : vector<8x1x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_transpose avx2_lowering_strategy = true
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @dots(
// CHECK-COUNT-4: vector.reduction
func.func @dots(%a: vector<2x3xi32>, %b: vector<3x2xi32>, %o: vector<2x2xi32>) -> vector<2x2xi32> {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %o : vector<2x3xi32>, vector<3x2xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = dot
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @elementwise(
// CHECK-NOT: vector.contract
// CHECK-COUNT-6: arith.muli {{.*}} vector<2xi32>
func.func @elementwise(%a: vector<2x3xi32>, %b: vector<3x2xi32>, %o: vector<2x2xi32>) -> vector<2x2xi32> {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %o : vector<2x3xi32>, vector<3x2xi32> into vector<2x2xi32>
  return %r : vector<2x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = parallelarith
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @leading_ones_of_a_contraction(
// CHECK: vector.contract {{.*}} into vector<2xi32>
func.func @leading_ones_of_a_contraction(%a: vector<1x3xi32>, %b: vector<3x2xi32>, %o: vector<1x2xi32>) -> vector<1x2xi32> {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %o : vector<1x3xi32>, vector<3x2xi32> into vector<1x2xi32>
  return %r : vector<1x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @leading_ones_of_an_update(
// CHECK-NOT: v<1x4>
// CHECK: vector.load
// CHECK: arith.muli {{.*}} : vector<4xi32>
// CHECK: vector.store
func.func @leading_ones_of_an_update(%m: memref<2x4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = vector.transfer_read %m[%c1, %c0], %x {in_bounds = [true, true]} : memref<2x4xi32>, vector<1x4xi32>
  %w = arith.muli %v, %v : vector<1x4xi32>
  vector.transfer_write %w, %m[%c0, %c0] {in_bounds = [true, true]} : vector<1x4xi32>, memref<2x4xi32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
      transform.apply_patterns.vector.lower_transfer
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @rows_are_reduced(
// CHECK-COUNT-2: vector.reduction
func.func @rows_are_reduced(%a: vector<2x3xi32>, %o: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <add>, %a, %o [1] : vector<2x3xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_multi_reduction lowering_strategy = innerreduction
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @constant_mask(
// CHECK: dense<{{.}}[true, true], [false, false]]>
func.func @constant_mask() -> vector<2x2xi1> {
  %r = vector.constant_mask [1, 2] : vector<2x2xi1>
  return %r : vector<2x2xi1>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_masks
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @unrolled_transfer(
// CHECK-COUNT-2: vector.transfer_write {{.*}} vector<4xi32>
func.func @unrolled_transfer(%m: memref<2x4xi32>, %a: vector<2x4xi32>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %a, %m[%c0, %c0] : vector<2x4xi32>, memref<2x4xi32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.transfer_to_scf full_unroll = true
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @slices_around_transfers(
// CHECK-NOT: _slice
func.func @slices_around_transfers(%t: tensor<4x4xi32>, %x: i32) -> tensor<4x4xi32> {
  %c0 = arith.constant 0 : index
  %p = tensor.extract_slice %t[1, 1] [1, 2] [1, 1] : tensor<4x4xi32> to tensor<2xi32>
  %v = vector.transfer_read %p[%c0], %x {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  %q = vector.transfer_write %v, %p[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  %w = arith.muli %v, %v : vector<2xi32>
  %u = vector.transfer_write %w, %p[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  %r = tensor.insert_slice %u into %t[3, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<4x4xi32>
  return %r : tensor<4x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
    } : !transform.any_op
    transform.yield
  }
}
