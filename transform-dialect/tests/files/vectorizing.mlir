// RUN: --transform-interpreter --verify-diagnostics --check-by-running --mlir-print-local-scope --split-input-file

// CHECK-LABEL: @contraction_with_masks(
// CHECK: vector.constant_mask
// CHECK: vector.mask {{.*}} vector.contract
func.func @contraction_with_masks(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [4, 8, 4] {create_named_contraction} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @a_long_extent_gets_a_loop(
// CHECK: scf.for
// CHECK: vector.create_mask
func.func @a_long_extent_gets_a_loop(%a: tensor<?xi32>) -> tensor<?xi32> {
  %r = linalg.mul ins(%a, %a : tensor<?xi32>, tensor<?xi32>) outs(%a : tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.mul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [2]  : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @unless_it_is_promised(
// CHECK-NOT: scf.for
// CHECK-NOT: mask
// CHECK: arith.muli {{.*}} vector<2xi32>
func.func @unless_it_is_promised(%b: tensor<2xi32>) -> tensor<?xi32> {
  %a = tensor.cast %b : tensor<2xi32> to tensor<?xi32>
  %r = linalg.mul ins(%a, %a : tensor<?xi32>, tensor<?xi32>) outs(%a : tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.mul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [2] {assume_dynamic_dims_match_vec_sizes} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @idle_lanes_do_not_divide(
// CHECK: arith.select
// CHECK: arith.divui
func.func @idle_lanes_do_not_divide(%a: tensor<3xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} ins(%a, %b : tensor<3xi32>, tensor<3xi32>) outs(%a : tensor<3xi32>) {
  ^bb0(%e0: i32, %e1: i32, %e2: i32):
    %k = arith.constant 1 : i32
    %n = arith.ori %e1, %k : i32
    %y = arith.divui %e0, %n : i32
    linalg.yield %y : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [4]  : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @gathered_elements(
// CHECK: vector.step
// CHECK: vector.gather
func.func @gathered_elements(%t: tensor<3x4xi32>, %z: tensor<i32>, %o: tensor<1x5xi32>) -> tensor<1x5xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]} outs(%o : tensor<1x5xi32>) {
  ^bb0(%e0: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %p = affine.apply affine_map<(j) -> (j floordiv 2)>(%j)
    %q = affine.apply affine_map<(i, j) -> ((i + j ceildiv 2 * 3) mod 4)>(%i, %j)
    %e = tensor.extract %t[%p, %q] : tensor<3x4xi32>
    %f = tensor.extract %z[] : tensor<i32>
    %y = arith.subi %e, %f : i32
    linalg.yield %y : i32
  } -> tensor<1x5xi32>
  return %r : tensor<1x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [1, 8] {vectorize_nd_extract} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @strided_window(
// CHECK: vector.contract
func.func @strided_window(%a: tensor<1x7x2xi32>, %k: tensor<2x2x3xi32>, %o: tensor<1x3x3xi32>) -> tensor<1x3x3xi32> {
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>} ins(%a, %k : tensor<1x7x2xi32>, tensor<2x2x3xi32>) outs(%o : tensor<1x3x3xi32>) -> tensor<1x3x3xi32>
  return %r : tensor<1x3x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %root : (!transform.any_op) -> !transform.any_op
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.vectorize_children_and_apply_patterns %f  : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @flattened_channels(
// CHECK: vector.contract {{.*}} into vector<1x12xi32>
func.func @flattened_channels(%a: tensor<1x5x3xi32>, %k: tensor<2x3xi32>, %o: tensor<1x4x3xi32>) -> tensor<1x4x3xi32> {
  %r = linalg.depthwise_conv_1d_nwc_wc ins(%a, %k : tensor<1x5x3xi32>, tensor<2x3xi32>) outs(%o : tensor<1x4x3xi32>) -> tensor<1x4x3xi32>
  return %r : tensor<1x4x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.depthwise_conv_1d_nwc_wc"]} in %root : (!transform.any_op) -> !transform.any_op
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.vectorize_children_and_apply_patterns %f {flatten_1d_depthwise_conv} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @extensions_go_into_the_contraction(
// CHECK: vector.contract
func.func @extensions_go_into_the_contraction(%a: tensor<2x2xi8>, %b: tensor<2x2xi8>, %o: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x2xi8>, tensor<2x2xi8>) outs(%o : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.vectorize_children_and_apply_patterns %f {fold_type_extensions_into_contract} : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %g {
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @padding_at_the_end(
// CHECK: vector.transfer_read %arg0{{.*}}, %arg1 : tensor<2xi32>, vector<5xi32>
func.func @padding_at_the_end(%a: tensor<2xi32>, %x: i32) -> tensor<5xi32> {
  %r = tensor.pad %a low[0] high[3] {
  ^bb0(%i0: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<5xi32>
  return %r : tensor<5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op   : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @padding_at_the_start(
// CHECK-NOT: tensor.pad
// CHECK-COUNT-2: vector.transfer_write
func.func @padding_at_the_start(%a: tensor<2xi32>, %x: i32) -> tensor<5xi32> {
  %r = tensor.pad %a low[1] high[2] {
  ^bb0(%i0: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<5xi32>
  return %r : tensor<5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op   : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @pack(
// CHECK-NOT: linalg.
// CHECK: vector.transpose
func.func @pack(%a: tensor<5x6xi32>, %o: tensor<2x3x2x3xi32>, %x: i32) -> tensor<2x3x2x3xi32> {
  %r = linalg.pack %a padding_value(%x : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %o : tensor<5x6xi32> -> tensor<2x3x2x3xi32>
  return %r : tensor<2x3x2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op   : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @unpack(
// CHECK-NOT: linalg.
// CHECK: vector.transpose
func.func @unpack(%a: tensor<2x3x2x3xi32>, %o: tensor<5x6xi32>) -> tensor<5x6xi32> {
  %r = linalg.unpack %a outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %o : tensor<2x3x2x3xi32> -> tensor<5x6xi32>
  return %r : tensor<5x6xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [2, 4, 2, 3]  : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @insertion_of_any_length(
// CHECK: scf.for
// CHECK: vector.mask
func.func @insertion_of_any_length(%a: tensor<?xi32>, %x: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %l = arith.addi %n, %c2 : index
  %o = tensor.splat %x[%l] : tensor<?xi32>
  %r = tensor.insert_slice %a into %o[1] [%n] [1] : tensor<?xi32> into tensor<?xi32>
  return %r : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [2]  : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @insertion_into_a_fill(
// CHECK: vector.mask {{.*}} vector.transfer_write
func.func @insertion_into_a_fill(%b: tensor<3xi32>, %x: i32, %o: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %a = tensor.cast %b : tensor<3xi32> to tensor<?xi32>
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %f = linalg.fill ins(%x : i32) outs(%o : tensor<4xi32>) -> tensor<4xi32>
  %r = tensor.insert_slice %a into %f[1] [%n] [1] : tensor<?xi32> into tensor<4xi32>
  return %r : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op   : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @copy_of_a_buffer(
// CHECK: vector.transfer_read
// CHECK: vector.transfer_write
func.func @copy_of_a_buffer(%a: memref<2x2xi32>) {
  %b = memref.alloca() : memref<2x2xi32>
  memref.copy %a, %b : memref<2x2xi32> to memref<2x2xi32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["memref.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op   : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<?xi32>) -> tensor<?xi32> {
  // expected-error @below {{a dynamic extent and no vector sizes}}
  %r = linalg.mul ins(%a, %a : tensor<?xi32>, tensor<?xi32>) outs(%a : tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.mul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op   : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  // expected-error @below {{less than its loop's extent}}
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [2, 2, 2]  : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{scalable size}}
    transform.structured.vectorize %op vector_sizes [[4], 8, 4]  : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @an_update_stays_in_a_vector(
// CHECK: vector.transfer_read
// CHECK-COUNT-2: scf.for {{.*}} -> (vector<2xi32>)
// CHECK: }
// CHECK: vector.transfer_write
func.func @an_update_stays_in_a_vector(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %v = vector.transfer_read %m[%c1], %x {in_bounds = [true]} : memref<4xi32>, vector<2xi32>
      %w = arith.addi %v, %v : vector<2xi32>
      vector.transfer_write %w, %m[%c1] {in_bounds = [true]} : vector<2xi32>, memref<4xi32>
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.hoist_redundant_vector_transfers %f {verify_non_zero_trip} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @lanes_past_the_end_stay_apart(
// CHECK: vector.transfer_read
// CHECK: scf.for
func.func @lanes_past_the_end_stay_apart(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %v = vector.transfer_read %m[%c3], %x : memref<4xi32>, vector<2xi32>
    %w = arith.addi %v, %v : vector<2xi32>
    vector.transfer_write %w, %m[%c3] : vector<2xi32>, memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.hoist_redundant_vector_transfers %f  : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @but_not_if_they_mix(
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @but_not_if_they_mix(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %v = vector.transfer_read %m[%c3], %x : memref<4xi32>, vector<2xi32>
    %w = vector.shuffle %v, %v [1, 0] : vector<2xi32>, vector<2xi32>
    vector.transfer_write %w, %m[%c3] : vector<2xi32>, memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.hoist_redundant_vector_transfers %f  : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @another_store_interferes(
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @another_store_interferes(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %v = vector.transfer_read %m[%c1], %x {in_bounds = [true]} : memref<4xi32>, vector<2xi32>
    %w = arith.addi %v, %v : vector<2xi32>
    vector.transfer_write %w, %m[%c1] {in_bounds = [true]} : vector<2xi32>, memref<4xi32>
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.hoist_redundant_vector_transfers %f  : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @a_read_beside_a_write_elsewhere(
// CHECK: vector.transfer_read
// CHECK: scf.for
func.func @a_read_beside_a_write_elsewhere(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %v = vector.transfer_read %m[%c0], %x {in_bounds = [true]} : memref<4xi32>, vector<2xi32>
    vector.transfer_write %v, %m[%c2] {in_bounds = [true]} : vector<2xi32>, memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.hoist_redundant_vector_transfers %f  : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
