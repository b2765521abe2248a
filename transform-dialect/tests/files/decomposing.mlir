// RUN: --transform-interpreter --verify-diagnostics --check-by-running --mlir-print-local-scope --split-input-file

// CHECK-LABEL: @one_row(
// CHECK: linalg.conv_1d_nwc_wcf {{.*}}strides = dense<2> : vector<1xi64>
func.func @one_row(%a: tensor<1x1x5x2xi32>, %k: tensor<1x2x2x3xi32>, %o: tensor<1x1x2x3xi32>) -> tensor<1x1x2x3xi32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>} ins(%a, %k : tensor<1x1x5x2xi32>, tensor<1x2x2x3xi32>) outs(%o : tensor<1x1x2x3xi32>) -> tensor<1x1x2x3xi32>
  return %r : tensor<1x1x2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.decompose %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_column(
// CHECK: linalg.pooling_nwc_sum
func.func @one_column(%a: tensor<1x4x1x2xi32>, %k: tensor<2x1xi32>, %o: tensor<1x3x1x2xi32>) -> tensor<1x3x1x2xi32> {
  %r = linalg.pooling_nhwc_sum ins(%a, %k : tensor<1x4x1x2xi32>, tensor<2x1xi32>) outs(%o : tensor<1x3x1x2xi32>) -> tensor<1x3x1x2xi32>
  return %r : tensor<1x3x1x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.pooling_nhwc_sum"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.decompose %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @channels_last(
// CHECK: tensor.empty() : tensor<1x9x8xi32>
// CHECK: : tensor<1x9x8xi32>, tensor<8x3xi32>)
func.func @channels_last(%a: tensor<1x4x4x2xi32>, %k: tensor<2x2x2x3xi32>, %o: tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32> {
  %r = linalg.conv_2d_nhwc_hwcf ins(%a, %k : tensor<1x4x4x2xi32>, tensor<2x2x2x3xi32>) outs(%o : tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32>
  return %r : tensor<1x3x3x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!transform.any_op) -> !transform.any_op
    %i, %n = transform.structured.convert_conv2d_to_img2col %op : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @channels_first(
// CHECK: : tensor<3x8xi32>, tensor<1x8x9xi32>)
func.func @channels_first(%a: tensor<1x2x4x4xi32>, %k: tensor<3x2x2x2xi32>, %o: tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32> {
  %r = linalg.conv_2d_nchw_fchw ins(%a, %k : tensor<1x2x4x4xi32>, tensor<3x2x2x2xi32>) outs(%o : tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32>
  return %r : tensor<1x3x3x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.conv_2d_nchw_fchw"]} in %root : (!transform.any_op) -> !transform.any_op
    %i, %n = transform.structured.convert_conv2d_to_img2col %op : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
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
    // expected-error @below {{is no 2-D convolution}}
    %i, %n = transform.structured.convert_conv2d_to_img2col %op : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @softmax(
// CHECK: arith.maxnumf
// CHECK: math.exp
// CHECK: arith.addf
// CHECK: arith.divf
func.func @softmax(%a: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.softmax dimension(1) ins(%a : tensor<2x3xf32>) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.decompose_interface %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @listed_elements(
// CHECK: tensor.empty
// CHECK-COUNT-2: tensor.insert
func.func @listed_elements(%x: i32, %y: i32) -> tensor<2x1xi32> {
  %r = tensor.from_elements %x, %y : tensor<2x1xi32>
  return %r : tensor<2x1xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.from_elements"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.rewrite_in_destination_passing_style %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @generated_elements(
// CHECK: linalg.generic
// CHECK: linalg.index 0
func.func @generated_elements() -> tensor<3xi32> {
  %r = tensor.generate {
  ^bb0(%i0: index):
    %n = arith.index_cast %i0 : index to i32
    tensor.yield %n : i32
  } : tensor<3xi32>
  return %r : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.generate"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.rewrite_in_destination_passing_style %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @uniform_padding(
// CHECK: linalg.fill
// CHECK: tensor.insert_slice
func.func @uniform_padding(%a: tensor<?xi32>, %x: i32) -> tensor<?xi32> {
  %r = tensor.pad %a low[1] high[2] {
  ^bb0(%i0: index):
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.rewrite_in_destination_passing_style %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @padding_by_position(
// CHECK: linalg.index
// CHECK: tensor.insert_slice
func.func @padding_by_position(%a: tensor<2xi32>) -> tensor<5xi32> {
  %r = tensor.pad %a low[1] high[2] {
  ^bb0(%i0: index):
    %n = arith.index_cast %i0 : index to i32
    tensor.yield %n : i32
  } : tensor<2xi32> to tensor<5xi32>
  return %r : tensor<5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.rewrite_in_destination_passing_style %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @a_pad_that_only_copies(
// CHECK: bufferization.alloc_tensor
// CHECK: linalg.copy
func.func @a_pad_that_only_copies(%a: tensor<2xi32>, %x: i32) -> tensor<2xi32> {
  %r = tensor.pad %a nofold low[0] high[0] {
  ^bb0(%i0: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.rewrite_in_destination_passing_style %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @to_generic_and_back(
// CHECK: linalg.matmul ins
func.func @to_generic_and_back(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.structured.generalize %op : (!transform.any_op) -> !transform.any_op
    %h = transform.structured.interchange %g iterator_interchange = [1, 0, 2] : (!transform.any_op) -> !transform.any_op
    %i = transform.structured.interchange %h iterator_interchange = [1, 0, 2] : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.specialize %i : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @indices_follow_their_loops(
// CHECK: linalg.index 0
func.func @indices_follow_their_loops(%o: tensor<2x3xindex>) -> tensor<2x3xindex> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]} outs(%o : tensor<2x3xindex>) {
  ^bb0(%e0: index):
    %y = linalg.index 1 : index
    linalg.yield %y : index
  } -> tensor<2x3xindex>
  return %r : tensor<2x3xindex>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %h = transform.structured.interchange %op iterator_interchange = [1, 0] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<2x6xi32>, %o: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} ins(%a : tensor<2x6xi32>) outs(%o : tensor<2xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.addi %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{equals no named op}}
    %n = transform.structured.specialize %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @copies_and_loops(
// CHECK: memref.copy
// CHECK: scf.for
func.func @copies_and_loops(%a: memref<2xi32>, %o: memref<2xi32>, %x: i32) {
  linalg.copy ins(%a : memref<2xi32>) outs(%o : memref<2xi32>)
  linalg.fill ins(%x : i32) outs(%a : memref<2xi32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.linalg_copy_to_memref %op : (!transform.any_op) -> !transform.any_op
    %f = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %l = transform.structured.convert_to_loops %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @concatenation(
// CHECK: tensor.empty
// CHECK-COUNT-2: tensor.insert_slice
func.func @concatenation(%a: tensor<?xi32>, %b: tensor<2xi32>) -> tensor<?xi32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.decompose_concat
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @unit_reshapes_of_slices(
// CHECK-NOT: _shape
func.func @unit_reshapes_of_slices(%a: tensor<4x4xi32>, %b: tensor<3xi32>) -> (tensor<3xi32>, tensor<4x4xi32>) {
  %p = tensor.extract_slice %a[1, 0] [1, 3] [1, 1] : tensor<4x4xi32> to tensor<1x3xi32>
  %r = tensor.collapse_shape %p [[0, 1]] : tensor<1x3xi32> into tensor<3xi32>
  %q = tensor.expand_shape %b [[0, 1]] output_shape [1, 3] : tensor<3xi32> into tensor<1x3xi32>
  %s = tensor.insert_slice %q into %a[2, 1] [1, 3] [1, 1] : tensor<1x3xi32> into tensor<4x4xi32>
  return %r, %s : tensor<3xi32>, tensor<4x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.reassociative_reshape_folding
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @slice_of_nothing(
// CHECK-NEXT: tensor.empty() : tensor<2xi32>
func.func @slice_of_nothing() -> tensor<2xi32> {
  %e = tensor.empty() : tensor<4xi32>
  %r = tensor.extract_slice %e[1] [2] [1] : tensor<4xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.fold_tensor_empty {fold_single_use_only = true}
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
      transform.apply_patterns.linalg.erase_unnecessary_inputs
      transform.apply_patterns.linalg.tiling_canonicalization
    } : !transform.any_op
    transform.yield
  }
}
