// RUN: --transform-interpreter --verify-diagnostics --split-input-file

func.func @f(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%it: !transform.any_op):
      transform.match.structured.body %it {contraction = ["arith.muli", "arith.addi"]} : !transform.any_op
      transform.match.structured.body %it {reduction_position = 0} : !transform.any_op
      %b, %m, %n, %k = transform.match.structured.classify_contraction_dims %it : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
      // expected-remark @below {{1 : i64}}
      transform.debug.emit_param_as_remark %n : !transform.param<i64>
      // expected-remark @below {{2 : i64}}
      transform.debug.emit_param_as_remark %k : !transform.param<i64>
      %r = transform.match.structured.rank %it : (!transform.any_op) -> !transform.param<i64>
      // expected-remark @below {{3 : i64}}
      transform.debug.emit_param_as_remark %r : !transform.param<i64>
      %i = transform.match.structured.num_inputs %it : (!transform.any_op) -> !transform.param<i64>
      %o = transform.match.structured.num_inits %it : (!transform.any_op) -> !transform.param<i64>
      transform.match.param.cmpi gt %i, %o : !transform.param<i64>
      %d = transform.match.structured.dim %it[except(-1)] {parallel} : (!transform.any_op) -> !transform.param<i64>
      // expected-remark @below {{3 : i64, 5 : i64}}
      transform.debug.emit_param_as_remark %d : !transform.param<i64>
      transform.match.structured.yield
    }
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<1x7x2xi32>, %k: tensor<2x2x3xi32>, %o: tensor<1x3x3xi32>) -> tensor<1x3x3xi32> {
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>} ins(%a, %k : tensor<1x7x2xi32>, tensor<2x2x3xi32>) outs(%o : tensor<1x3x3xi32>) -> tensor<1x3x3xi32>
  return %r : tensor<1x3x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.conv_1d_nwc_wcf"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%it: !transform.any_op):
      %d:8 = transform.match.structured.classify_convolution_dims %it : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
      // expected-remark @below {{1 : i64}}
      transform.debug.emit_param_as_remark %d#1 : !transform.param<i64>
      // expected-remark @below {{3 : i64}}
      transform.debug.emit_param_as_remark %d#3 : !transform.param<i64>
      // expected-remark @below {{2 : i64}}
      transform.debug.emit_param_as_remark %d#6 : !transform.param<i64>
      transform.match.structured.yield
    }
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>, %x: i32) -> tensor<3x5xi32> {
  // expected-remark @below {{fills the init}}
  %f = linalg.fill ins(%x : i32) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%f : tensor<3x5xi32>) -> tensor<3x5xi32>
  // expected-remark @below {{uses the result}}
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %found = transform.match.structured %op : (!transform.any_op) -> !transform.any_op {
    ^bb0(%it: !transform.any_op):
      %p = transform.match.structured.init %it[0] : (!transform.any_op) -> !transform.any_op
      transform.debug.emit_remark_at %p, "fills the init" : !transform.any_op
      %v = transform.match.structured.input %it[1] {projected_permutation} : (!transform.any_op) -> !transform.any_value
      %w = transform.match.structured.elemental_bitwidth %v : (!transform.any_value) -> !transform.param<i64>
      // expected-remark @below {{32 : i64}}
      transform.debug.emit_param_as_remark %w : !transform.param<i64>
      %map = transform.match.structured.input %it[0] : (!transform.any_op) -> !transform.affine_map
      // expected-remark @below {{(d0, d2)}}
      transform.debug.emit_param_as_remark %map : !transform.affine_map
      %res = transform.match.structured.result %it[0] : (!transform.any_op) -> !transform.any_value
      %u = transform.match.structured.result %it[-1] single : (!transform.any_op) -> !transform.any_op
      transform.match.structured.yield %u : !transform.any_op
    }
    transform.debug.emit_remark_at %found, "uses the result" : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.copy ins(%a : tensor<2xi32>) outs(%a : tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.match.structured %op : !transform.any_op {
    ^bb0(%it: !transform.any_op):
      transform.match.structured.body %it {passthrough} : !transform.any_op
      transform.match.structured.body %it {elementwise} : !transform.any_op
      transform.match.structured.input %it[all] {permutation} : !transform.any_op
      transform.match.structured.yield
    }
    %found = transform.match.structured failures(suppress) %op : (!transform.any_op) -> !transform.any_op {
    ^bb0(%it: !transform.any_op):
      transform.match.structured.dim %it[0] {reduction} : !transform.any_op
      transform.match.structured.yield %it : !transform.any_op
    }
    %n = transform.num_associations %found : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{0 : i64}}
    transform.debug.emit_param_as_remark %n : !transform.param<i64>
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
    transform.match.structured %op : !transform.any_op {
    ^bb0(%it: !transform.any_op):
      // expected-error @below {{a body of another kind}}
      transform.match.structured.body %it {elementwise} : !transform.any_op
      transform.match.structured.yield
    }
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
    transform.match.structured %op : !transform.any_op {
    ^bb0(%it: !transform.any_op):
      // expected-error @below {{has the position 3}}
      transform.match.structured.dim %it[3] : !transform.any_op
      transform.match.structured.yield
    }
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
    transform.match.structured %op : !transform.any_op {
    ^bb0(%it: !transform.any_op):
      // expected-error @below {{is of another kind}}
      transform.match.structured.input %it[0] {permutation} : !transform.any_op
      transform.match.structured.yield
    }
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
    transform.match.structured %op : !transform.any_op {
    ^bb0(%it: !transform.any_op):
      // expected-error @below {{found no convolution}}
      %d:8 = transform.match.structured.classify_convolution_dims %it : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
      transform.match.structured.yield
    }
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
    transform.match.structured %op : !transform.any_op {
    ^bb0(%it: !transform.any_op):
      // expected-error @below {{no op produces}}
      %p = transform.match.structured.input %it[0] : (!transform.any_op) -> !transform.any_op
      transform.match.structured.yield
    }
    transform.yield
  }
}

// -----

func.func @f() {
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{can hold only matchers}}
    transform.match.structured %op : !transform.any_op {
    ^bb0(%it: !transform.any_op):
      transform.apply_cse to %it : !transform.any_op
      transform.match.structured.yield
    }
    transform.yield
  }
}
