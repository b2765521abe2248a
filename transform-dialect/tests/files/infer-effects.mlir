// RUN: --transform-infer-effects

// CHECK: @marks(%arg0: !transform.any_op {transform.consumed}, %arg1: !transform.any_op {transform.readonly})
module attributes {transform.with_named_sequence} {
  transform.named_sequence @marks(%loops: !transform.any_op, %other: !transform.any_op {transform.consumed}) {
    transform.foreach %loops : !transform.any_op {
    ^bb0(%loop: !transform.any_op):
      transform.loop.unroll %loop {factor = 2} : !transform.any_op
    }
    transform.yield
  }
}
