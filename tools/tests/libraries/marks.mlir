module attributes {transform.with_named_sequence} {
  transform.named_sequence @mark_functions(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.annotate %functions "from_library" : !transform.any_op
    transform.yield
  }
}
