// RUN: --transform-interpreter --verify-diagnostics --split-input-file

module attributes {transform.with_named_sequence} {
  // expected-warning @below {{argument 0 of @keeps is marked 'transform.consumed', but no step consumes it}}
  transform.named_sequence @keeps(%op: !transform.any_op {transform.consumed}) {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    transform.include @keeps failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @takes(%op: !transform.any_op {transform.consumed})
  // expected-error @below {{consumes its argument 0, which is marked 'transform.readonly'}}
  transform.named_sequence @lends(%op: !transform.any_op {transform.readonly}) {
    transform.include @takes failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @outside() {
    transform.include @ping failures(propagate) () : () -> ()
    transform.yield
  }
  transform.named_sequence @ping() {
    // expected-error @below {{leads back to itself}}
    transform.include @pong failures(propagate) () : () -> ()
    transform.yield
  }
  transform.named_sequence @pong() {
    transform.include @ping failures(propagate) () : () -> ()
    transform.yield
  }
}
