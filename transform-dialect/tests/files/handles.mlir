// RUN: --transform-interpreter --split-input-file --verify-diagnostics

module attributes {transform.with_named_sequence} {
  %a = arith.constant 1 : i32
  %b = arith.constant 2 : i32
  %c = arith.addi %a, %b : i32
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %constants = transform.structured.match ops{["arith.constant"]} in %root : (!transform.any_op) -> !transform.any_op
    %seven = transform.param.constant 7 : i64 -> !transform.param<i64>
    %four, %sevens = transform.replicate num(%constants) %constants, %seven : !transform.any_op, !transform.any_op, !transform.param<i64>
    // expected-remark @below {{7 : i64, 7 : i64}}
    transform.debug.emit_param_as_remark %sevens : !transform.param<i64>
    %count = transform.num_associations %four : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{repeated 4 : i64}}
    transform.debug.emit_param_as_remark %count, "repeated" : !transform.param<i64>
    %first, %rest = transform.split_handle %four {overflow_result = 1} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %merged = transform.merge_handles deduplicate %first, %rest : !transform.any_op
    %distinct = transform.num_associations %merged : (!transform.any_op) -> !transform.param<i64>
    // expected-remark @below {{distinct 2 : i64}}
    transform.debug.emit_param_as_remark %distinct, "distinct" : !transform.param<i64>
    transform.yield
  }
}

// -----

// A handle follows an op that is folded to a constant, and forgets one that is erased.
module attributes {transform.with_named_sequence} {
  func.func @followed(%x: i32) -> i32 {
    %one = arith.constant 1 : i32
    %two = arith.addi %one, %one : i32
    %dead = arith.muli %x, %x : i32
    // expected-remark @below {{user of the replacement}}
    return %two : i32
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %add = transform.structured.match ops{["arith.addi"]} in %f : (!transform.any_op) -> !transform.any_op
    %mul = transform.structured.match ops{["arith.muli"]} in %f : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    transform.match.operation_empty %mul : !transform.any_op
    %user = transform.get_consumers_of_result %add[0] : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %user, "user of the replacement" : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{this payload was consumed}}
  func.func @nested(%x: i32) {
    // expected-note @below {{the handle held this payload}}
    %square = arith.muli %x, %x : i32
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %mul = transform.structured.match ops{["arith.muli"]} in %f : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{the handle was made here}}
    %value = transform.get_result %mul[0] : (!transform.any_op) -> !transform.any_value
    // expected-note @below {{by consuming its operand #0}}
    %same = transform.apply_registered_pass "cse" to %f : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{a handle that was invalidated}}
    transform.debug.emit_remark_at %value, "unreachable" : !transform.any_value
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{this is the payload}}
  func.func private @wrong_type()
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{found a 'func.func'}}
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @again(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    // expected-error @below {{may not be recursive}}
    %found = transform.collect_matching @again in %op : (!transform.any_op) -> !transform.any_op
    transform.yield %found : !transform.any_op
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.collect_matching @again in %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
