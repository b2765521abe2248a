// RUN: --transform-interpreter --canonicalize --split-input-file --verify-diagnostics --mlir-print-local-scope

// CHECK: func.func @uneven
// CHECK: scf.for %arg2 = %c0 to %c6 step %c3
// CHECK-NEXT: scf.for %arg4 = %c0 to %c10 step %c4
// CHECK-NEXT: affine.min affine_map<(d0) -> (-d0 + 10, 4)>(%arg4)
// CHECK: linalg.exp
module attributes {transform.with_named_sequence} {
  func.func @uneven(%in: tensor<10x6xf32>, %out: tensor<10x6xf32>) -> tensor<10x6xf32> {
    %r = linalg.exp ins(%in : tensor<10x6xf32>) outs(%out : tensor<10x6xf32>) -> tensor<10x6xf32>
    return %r : tensor<10x6xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match interface{TilingInterface} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loops:2 = transform.structured.tile_using_for %op tile_sizes [4, 3] interchange = [1, 0]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @racing(%a: tensor<8xf32>, %sum: tensor<f32>) -> tensor<f32> {
    %r = linalg.dot ins(%a, %a : tensor<8xf32>, tensor<8xf32>) outs(%sum : tensor<f32>) -> tensor<f32>
    return %r : tensor<f32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.dot"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{use tile_reduction_using_forall}}
    transform.structured.tile_using_forall %op num_threads [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func @normalized(%a: tensor<8xf32>) -> tensor<8xf32> {
    // expected-note @below {{payload op}}
    %r = linalg.softmax dimension(0) ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
    return %r : tensor<8xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{cannot be tiled along dimension 0}}
    transform.structured.tile_using_for %op tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK: func.func @inner
// CHECK: scf.for
// CHECK: func.func @outlined
// CHECK: call @inner
module attributes {transform.with_named_sequence} {
  func.func @outlined(%from: index, %n: index, %buffer: memref<?xindex>) {
    scf.for %i = %from to %n step %n {
      memref.store %i, %buffer[%i] : memref<?xindex>
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.outline %loop {func_name = "inner"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
