// RUN: --transform-preload-library=transform-library-paths=../../libraries --transform-interpreter=entry-point=start

// CHECK: func.func private @marked() attributes {from_library}
module attributes {transform.with_named_sequence} {
  func.func private @marked()
  transform.named_sequence private @mark_functions(!transform.any_op {transform.readonly})
  transform.named_sequence @start(%root: !transform.any_op) {
    transform.include @mark_functions failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}
