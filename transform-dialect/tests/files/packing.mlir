// RUN: --transform-interpreter --verify-diagnostics --check-by-running --mlir-print-local-scope --split-input-file

// CHECK-LABEL: @tiles_of_a_pack(
// CHECK-COUNT-2: scf.for
// CHECK: linalg.pack
func.func @tiles_of_a_pack(%a: tensor<5x6xi32>, %o: tensor<2x3x2x3xi32>, %x: i32) -> tensor<2x3x2x3xi32> {
  %r = linalg.pack %a padding_value(%x : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %o : tensor<5x6xi32> -> tensor<2x3x2x3xi32>
  return %r : tensor<2x3x2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l:2 = transform.structured.tile_using_for %op tile_sizes [1, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @threads_of_a_pack(
// CHECK: scf.forall
// CHECK: linalg.pack
func.func @threads_of_a_pack(%a: tensor<5x6xi32>, %o: tensor<2x3x2x3xi32>, %x: i32) -> tensor<2x3x2x3xi32> {
  %r = linalg.pack %a padding_value(%x : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %o : tensor<5x6xi32> -> tensor<2x3x2x3xi32>
  return %r : tensor<2x3x2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l = transform.structured.tile_using_forall %op num_threads [0, 5] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @aligned_tiles_of_an_unpack(
// CHECK: linalg.unpack
// CHECK-NOT: tensor.empty
func.func @aligned_tiles_of_an_unpack(%a: tensor<2x3x2x3xi32>, %o: tensor<5x6xi32>) -> tensor<5x6xi32> {
  %r = linalg.unpack %a outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %o : tensor<2x3x2x3xi32> -> tensor<5x6xi32>
  return %r : tensor<5x6xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l:2 = transform.structured.tile_using_for %op tile_sizes [2, 6] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @tiles_that_cut_through_an_unpack(
// CHECK: scf.forall
// CHECK: tensor.empty
// CHECK: linalg.unpack
// CHECK: tensor.extract_slice
func.func @tiles_that_cut_through_an_unpack(%a: tensor<2x3x2x3xi32>, %o: tensor<5x6xi32>) -> tensor<5x6xi32> {
  %r = linalg.unpack %a outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %o : tensor<2x3x2x3xi32> -> tensor<5x6xi32>
  return %r : tensor<5x6xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l = transform.structured.tile_using_forall %op num_threads [4, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @a_pack_goes_into_its_user(
// CHECK: scf.for
// CHECK: linalg.pack
// CHECK: linalg.add
func.func @a_pack_goes_into_its_user(%a: tensor<5x6xi32>, %o: tensor<2x3x2x3xi32>, %x: i32) -> tensor<2x3x2x3xi32> {
  %p = linalg.pack %a padding_value(%x : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %o : tensor<5x6xi32> -> tensor<2x3x2x3xi32>
  %r = linalg.add ins(%p, %o : tensor<2x3x2x3xi32>, tensor<2x3x2x3xi32>) outs(%o : tensor<2x3x2x3xi32>) -> tensor<2x3x2x3xi32>
  return %r : tensor<2x3x2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l = transform.structured.fuse %op tile_sizes [1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @tiles_of_a_pad(
// CHECK: scf.if
// CHECK: tensor.generate
// CHECK: else
// CHECK: tensor.pad
func.func @tiles_of_a_pad(%a: tensor<3x2xi32>, %x: i32) -> tensor<8x3xi32> {
  %r = tensor.pad %a low[3, 0] high[2, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %x : i32
  } : tensor<3x2xi32> to tensor<8x3xi32>
  return %r : tensor<8x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l:2 = transform.structured.tile_using_for %op tile_sizes [2, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @a_pad_goes_into_its_user(
// CHECK: scf.for
// CHECK: tensor.pad
func.func @a_pad_goes_into_its_user(%a: tensor<3x2xi32>, %x: i32, %o: tensor<3x4xi32>) -> tensor<3x4xi32> {
  %p = tensor.pad %a low[0, 1] high[0, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %x : i32
  } : tensor<3x2xi32> to tensor<3x4xi32>
  %r = linalg.add ins(%p, %o : tensor<3x4xi32>, tensor<3x4xi32>) outs(%o : tensor<3x4xi32>) -> tensor<3x4xi32>
  return %r : tensor<3x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l = transform.structured.fuse %op tile_sizes [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @lowered_pack(
// CHECK: tensor.pad
// CHECK: tensor.expand_shape
// CHECK: permutation = [2, 0, 1, 3]
func.func @lowered_pack(%a: tensor<5x6xi32>, %o: tensor<2x3x2x3xi32>, %x: i32) -> tensor<2x3x2x3xi32> {
  %r = linalg.pack %a padding_value(%x : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %o : tensor<5x6xi32> -> tensor<2x3x2x3xi32>
  return %r : tensor<2x3x2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    %p, %e, %t = transform.structured.lower_pack %op : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_tile_is_inserted(
// CHECK: tensor.pad
// CHECK: tensor.insert_slice
func.func @one_tile_is_inserted(%a: tensor<3x2xi32>, %o: tensor<1x1x4x4xi32>, %x: i32) -> tensor<1x1x4x4xi32> {
  %r = linalg.pack %a padding_value(%x : i32) inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %o : tensor<3x2xi32> -> tensor<1x1x4x4xi32>
  return %r : tensor<1x1x4x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    %p, %e, %t = transform.structured.lower_pack %op : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @lowered_unpack(
// CHECK: linalg.transpose
// CHECK: tensor.collapse_shape
// CHECK: tensor.extract_slice
// CHECK: linalg.copy
func.func @lowered_unpack(%a: tensor<2x3x2x3xi32>, %o: tensor<5x6xi32>) -> tensor<5x6xi32> {
  %r = linalg.unpack %a outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %o : tensor<2x3x2x3xi32> -> tensor<5x6xi32>
  return %r : tensor<5x6xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %e, %t, %k, %x = transform.structured.lower_unpack %op : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_tile_is_extracted(
// CHECK-NEXT: tensor.extract_slice
func.func @one_tile_is_extracted(%a: tensor<1x1x4x4xi32>, %o: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %r = linalg.unpack %a inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %o : tensor<1x1x4x4xi32> -> tensor<3x2xi32>
  return %r : tensor<3x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.decompose_pack_unpack
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @packed_and_transposed(
// CHECK: linalg.pack {{.*}} inner_dims_pos = [1, 0] inner_tiles = [3, 2]
// CHECK: linalg.generic
// CHECK: linalg.unpack {{.*}} outer_dims_perm = [1, 0]
func.func @packed_and_transposed(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.pack %op packed_sizes = [2, 3, 3] : (!transform.any_op) -> !transform.any_op
    %u = transform.get_consumers_of_result %g[0] : (!transform.any_op) -> !transform.any_op
    %n, %p, %q = transform.structured.pack_transpose %u with_compute_op(%g) outer_perm = [1, 0] inner_perm = [1, 0] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %i = transform.get_producer_of_operand %n[0] : (!transform.any_op) -> !transform.any_op
    %n2, %p2, %q2 = transform.structured.pack_transpose %i with_compute_op(%n) inner_perm = [1, 0] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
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
    // expected-error @below {{needs an 'outer_perm' or an 'inner_perm'}}
    %n, %p, %q = transform.structured.pack_transpose %op with_compute_op(%op) : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<2x6xi32>, %o: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} ins(%a : tensor<2x6xi32>) outs(%o : tensor<2xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.maxsi %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{the padding is not neutral}}
    %g = transform.structured.pack %op packed_sizes = [0, 4] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
