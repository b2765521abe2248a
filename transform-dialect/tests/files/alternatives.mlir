// RUN: --transform-interpreter --split-input-file --verify-diagnostics

// What a failed alternative did is gone, and the handle that the next one yields is to the kept copy.
// CHECK: func.func @rolled_back
// CHECK-NOT: first
// CHECK: arith.addi %arg0, %arg0 {after, second} : i32
module attributes {transform.with_named_sequence} {
  func.func @rolled_back(%x: i32) -> i32 {
    %sum = arith.addi %x, %x : i32
    return %sum : i32
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %kept = transform.alternatives %f : !transform.any_op -> !transform.any_op {
    ^bb0(%scope: !transform.any_op):
      %add = transform.structured.match ops{["arith.addi"]} in %scope : (!transform.any_op) -> !transform.any_op
      transform.annotate %add "first" : !transform.any_op
      transform.match.operation_name %add ["arith.muli"] : !transform.any_op
      transform.yield %add : !transform.any_op
    }, {
    ^bb0(%scope: !transform.any_op):
      %add = transform.structured.match ops{["arith.addi"]} in %scope : (!transform.any_op) -> !transform.any_op
      transform.annotate %add "second" : !transform.any_op
      transform.yield %add : !transform.any_op
    }
    transform.annotate %kept "after" : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  func.func private @none_succeeds()
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{no alternative that succeeds}}
    transform.alternatives %f : !transform.any_op {
    ^bb0(%scope: !transform.any_op):
      transform.match.operation_empty %scope : !transform.any_op
    }
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-note @below {{payload op}}
  %one = arith.constant 1 : i32
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %c = transform.structured.match ops{["arith.constant"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{isolated from above}}
    transform.alternatives %c : !transform.any_op {
    ^bb0(%scope: !transform.any_op):
    }
    transform.yield
  }
}
