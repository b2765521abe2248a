// RUN: --transform-interpreter --split-input-file --verify-diagnostics

func.func @greatest(%in: tensor<5xf32>, %out: tensor<f32>) -> tensor<f32> {
  // expected-note @+1 {{payload}}
  %0 = linalg.reduce { arith.maximumf } ins(%in : tensor<5xf32>) outs(%out : tensor<f32>) dimensions = [0]
  return %0 : tensor<f32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !transform.any_op) {
    %op = transform.structured.match interface{LinalgOp} in %module : (!transform.any_op) -> !transform.any_op
    // expected-error @+1 {{the padding is not neutral}}
    %padded:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0]}
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @greatest
// CHECK: linalg.reduce {{.*}} tensor<8xf32>
func.func @greatest(%in: tensor<5xf32>, %out: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce { arith.maximumf } ins(%in : tensor<5xf32>) outs(%out : tensor<f32>) dimensions = [0]
  return %0 : tensor<f32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !transform.any_op) {
    %op = transform.structured.match interface{LinalgOp} in %module : (!transform.any_op) -> !transform.any_op
    %padded:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0], padding_values = ["0xFF800000", "0.0"]}
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// A sum that may be longer than the vectors gets a loop.
// CHECK-LABEL: @product
// CHECK: scf.for
// CHECK: vector.mask {{.*}} vector.contract
func.func @product(%a: tensor<4x?xf32>, %b: tensor<?x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<4x?xf32>, tensor<?x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !transform.any_op) {
    %op = transform.structured.match interface{LinalgOp} in %module : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [4, 8, 2] {create_named_contraction} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @product
func.func @product(%a: tensor<4x?xf32>, %b: tensor<?x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<4x?xf32>, tensor<?x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !transform.any_op) {
    %op = transform.structured.match interface{LinalgOp} in %module : (!transform.any_op) -> !transform.any_op
    %m, %k = transform.match.structured %op : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>) {
    ^bb0(%it: !transform.any_op):
      transform.match.structured.body %it {contraction = ["arith.mulf", "arith.addf"]} : !transform.any_op
      transform.match.structured.input %it[all] {projected_permutation} : !transform.any_op
      %dims:4 = transform.match.structured.classify_contraction_dims %it
          : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
      %rows = transform.match.structured.dim %it[0] {parallel} : (!transform.any_op) -> !transform.param<i64>
      transform.match.structured.yield %rows, %dims#3 : !transform.param<i64>, !transform.param<i64>
    }
    // expected-remark @+1 {{4 : i64}}
    transform.debug.emit_param_as_remark %m : !transform.param<i64>
    // expected-remark @+1 {{2 : i64}}
    transform.debug.emit_param_as_remark %k : !transform.param<i64>
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_row
// CHECK: linalg.conv_1d_nwc_wcf {dilations = dense<1> : vector<1xi64>, strides = dense<2> : vector<1xi64>}
func.func @one_row(%in: tensor<1x1x7x2xf32>, %filter: tensor<1x3x2x4xf32>, %out: tensor<1x1x3x4xf32>) -> tensor<1x1x3x4xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>}
      ins(%in, %filter : tensor<1x1x7x2xf32>, tensor<1x3x2x4xf32>) outs(%out : tensor<1x1x3x4xf32>) -> tensor<1x1x3x4xf32>
  return %0 : tensor<1x1x3x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !transform.any_op) {
    %op = transform.structured.match interface{LinalgOp} in %module : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.decompose %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @softmax
// CHECK: arith.maxnumf
// CHECK: math.exp
// CHECK: arith.addf
// CHECK: arith.divf
func.func @softmax(%in: tensor<2x5xf32>, %out: tensor<2x5xf32>) -> tensor<2x5xf32> {
  %0 = linalg.softmax dimension(1) ins(%in : tensor<2x5xf32>) outs(%out : tensor<2x5xf32>) -> tensor<2x5xf32>
  return %0 : tensor<2x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.softmax"]} in %module : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.decompose_interface %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
