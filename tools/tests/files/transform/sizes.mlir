// RUN: --transform-interpreter --split-input-file --verify-diagnostics --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @size_that_may_be_zero(
// CHECK: %[[STEP:.*]] = affine.max affine_map<()[s0] -> (1, s0)>
// CHECK: scf.for {{.*}} step %[[STEP]]
func.func @size_that_may_be_zero(%t: tensor<7xf32>, %n: i2) -> tensor<7xf32> {
  %size = arith.index_cast %n : i2 to index
  %r = linalg.abs ins(%t : tensor<7xf32>) outs(%t : tensor<7xf32>) -> tensor<7xf32>
  return %r : tensor<7xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.abs"]} in %root : (!transform.any_op) -> !transform.any_op
    %size = transform.structured.match ops{["arith.index_cast"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [%size]
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @size_comes_later(%t: tensor<7xf32>, %n: i2) -> tensor<7xf32> {
  %r = linalg.abs ins(%t : tensor<7xf32>) outs(%t : tensor<7xf32>) -> tensor<7xf32>
  %size = arith.index_cast %n : i2 to index
  return %r : tensor<7xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.abs"]} in %root : (!transform.any_op) -> !transform.any_op
    %size = transform.structured.match ops{["arith.index_cast"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @+1 {{is given a size that is not an index which is defined before it}}
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [%size]
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @operands_overlap(%a: memref<4x4xf32>) {
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @+1 {{may write through operand #2 what another iteration touches through operand #0}}
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [0, 3]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @sizes_contradict(%a: tensor<4x?xf32>, %b: tensor<?x3xf32>, %c: tensor<5x3xf32>) -> tensor<5x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x?xf32>, tensor<?x3xf32>) outs(%c : tensor<5x3xf32>) -> tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @+1 {{has operands whose sizes contradict each other}}
    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [0, 0, 1]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// Another order of a sum in half precision is no fault of the pass.
// CHECK-LABEL: @narrow_sum(
// CHECK: tensor.expand_shape
func.func @narrow_sum(%a: tensor<2x512xf16>, %b: tensor<512xf16>, %c: tensor<2xf16>) -> tensor<2xf16> {
  %r = linalg.matvec ins(%a, %b : tensor<2x512xf16>, tensor<512xf16>) outs(%c : tensor<2xf16>) -> tensor<2xf16>
  return %r : tensor<2xf16>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    %parts:4 = transform.structured.split_reduction %op {split_factor = 4, insert_split_dimension = 1}
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @buffer_for_an_empty_pad(
// CHECK: memref.subview %{{.*}}[0, %{{.*}}] [2, 0] [1, 1] : memref<3x0xf32>
func.func @buffer_for_an_empty_pad(%t: tensor<2x0xf32>, %x: f32) -> tensor<3x0xf32> {
  %r = tensor.pad %t low[0, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<2x0xf32> to tensor<3x0xf32>
  return %r : tensor<3x0xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %pad = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer, %new = transform.structured.bufferize_to_allocation %pad : !transform.any_op
    transform.yield
  }
}
