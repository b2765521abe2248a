// RUN: --allow-unregistered-dialect --symbol-dce

// CHECK: func.func private @encoding()
// CHECK-NEXT: func.func private @in_a_signature()
// CHECK-NOT: @unused
// CHECK: "toy.declare"
func.func private @encoding()
func.func private @in_a_signature()
func.func private @unused()
"toy.declare"() {types = [tensor<4xf32, @encoding>, (i1) -> tuple<tensor<4xf32, @in_a_signature>>]} : () -> ()
