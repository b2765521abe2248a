// RUN: --transform-interpreter --split-input-file --verify-diagnostics --check-by-running

// Both users of each %x need the same tile of it, which is computed once.
// CHECK-LABEL: @residuals
// CHECK: scf.for
// CHECK-COUNT-2: linalg.negf
// CHECK-NOT: linalg.negf
module attributes {transform.with_named_sequence} {
  func.func @residuals(%x0: tensor<7xf32>) -> tensor<7xf32> {
    %e = tensor.empty() : tensor<7xf32>
    %y0 = linalg.negf ins(%x0 : tensor<7xf32>) outs(%e : tensor<7xf32>) -> tensor<7xf32>
    %x1 = linalg.mul ins(%x0, %y0 : tensor<7xf32>, tensor<7xf32>) outs(%e : tensor<7xf32>) -> tensor<7xf32>
    %y1 = linalg.negf ins(%x1 : tensor<7xf32>) outs(%e : tensor<7xf32>) -> tensor<7xf32>
    %x2 = linalg.sub ins(%x1, %y1 : tensor<7xf32>, tensor<7xf32>) outs(%e : tensor<7xf32>) -> tensor<7xf32>
    return %x2 : tensor<7xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.sub"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loop = transform.structured.fuse %op tile_sizes [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// Five threads share three tiles, so the last two start past the end.
// CHECK-LABEL: @idle_threads
// CHECK: scf.forall
module attributes {transform.with_named_sequence} {
  func.func @idle_threads(%x: tensor<5xi32>, %packed: tensor<3x2xi32>, %padding: i32) -> tensor<3x2xi32> {
    %r = linalg.pack %x padding_value(%padding : i32) inner_dims_pos = [0] inner_tiles = [2] into %packed
        : tensor<5xi32> -> tensor<3x2xi32>
    return %r : tensor<3x2xi32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.tile_using_forall %op num_threads [5] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @no_elements(%x: tensor<4x0xf32>) -> tensor<4x0xf32> {
    %r = linalg.negf ins(%x : tensor<4x0xf32>) outs(%x : tensor<4x0xf32>) -> tensor<4x0xf32>
    return %r : tensor<4x0xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.negf"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{has an operand with no elements}}
    transform.structured.tile_using_for %op tile_sizes [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
