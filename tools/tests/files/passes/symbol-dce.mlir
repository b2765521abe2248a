// RUN: --symbol-dce

// CHECK-NOT: @ping
func.func private @ping() {
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  call @ping() : () -> ()
  return
}

// CHECK: func.func private @named_in_an_attribute
func.func private @named_in_an_attribute()
func.func @entry() attributes {helpers = [@named_in_an_attribute]} {
  return
}
