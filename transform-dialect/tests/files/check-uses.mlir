// RUN: --transform-dialect-check-uses --split-input-file --verify-diagnostics

// The second iteration uses what the first consumed.
transform.sequence failures(propagate) {
// expected-note @below {{made here}}
^bb0(%root: !transform.any_op):
  %all = transform.structured.match in %root : (!transform.any_op) -> !transform.any_op
  foreach %all : !transform.any_op {
  ^bb0(%each: !transform.any_op):
    // expected-warning @below {{operand #0 may be used after}}
    // expected-note @below {{consumed here}}
    transform.loop.promote_if_one_iteration %root : !transform.any_op
  }
}

// -----

// Each iteration has a handle of its own, and the parts of a split are apart.
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %all = transform.structured.match in %root : (!transform.any_op) -> !transform.any_op
  %first, %others = split_handle %all {overflow_result = 1} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
  foreach %others : !transform.any_op {
  ^bb0(%each: !transform.any_op):
    transform.loop.promote_if_one_iteration %each : !transform.any_op
  }
  print %first : !transform.any_op
}

// -----

// A parent takes its children with it.
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  // expected-note @below {{made here}}
  %child = transform.structured.match ops{["arith.addi"]} in %root : (!transform.any_op) -> !transform.any_op
  %parent = get_parent_op %child : (!transform.any_op) -> !transform.any_op
  sequence %parent : !transform.any_op failures(propagate) {
  ^bb0(%same: !transform.any_op):
    print %same : !transform.any_op
  }
  // expected-note @below {{consumed here}}
  transform.loop.promote_if_one_iteration %parent : !transform.any_op
  print %root : !transform.any_op
  // expected-warning @below {{operand #0 may be used after}}
  print %child : !transform.any_op
}
