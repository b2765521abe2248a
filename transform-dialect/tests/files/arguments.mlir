// RUN: "--transform-interpreter=debug-payload-root-tag=here debug-bind-trailing-args=arith.muli,^arith.addi,#4;5" --verify-diagnostics

func.func @outside(%x: i32) -> i32 {
  %p = arith.addi %x, %x : i32
  %r = arith.muli %p, %x : i32
  return %r : i32
}
func.func @inside(%x: i32) -> i32 attributes {transform.target_tag = "here"} {
  // expected-remark @below {{a value}}
  %p = arith.addi %x, %x : i32
  // expected-remark @below {{an op}}
  %r = arith.muli %p, %x : i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op, %ops: !transform.any_op, %values: !transform.any_value, %sizes: !transform.param<i64>) {
    transform.debug.emit_remark_at %ops, "an op" : !transform.any_op
    transform.debug.emit_remark_at %values, "a value" : !transform.any_value
    // expected-remark @below {{4 : i64, 5 : i64}}
    transform.debug.emit_param_as_remark %sizes : !transform.param<i64>
    transform.yield
  }
}
