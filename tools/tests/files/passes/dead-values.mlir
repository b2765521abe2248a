// RUN: --remove-dead-values --check-by-running

// CHECK: func.func private @half_used(%arg0: i32) -> i32
// CHECK-NOT: arith.muli
func.func private @half_used(%a: i32, %b: i32) -> (i32, i32) {
  %square = arith.muli %b, %b : i32
  return %a, %square : i32, i32
}

// CHECK: func.func @public(%arg0: i32, %arg1: i32) -> i32
// CHECK-NEXT: call @half_used(%arg0)
func.func @public(%a: i32, %b: i32) -> i32 {
  %r:2 = call @half_used(%a, %b) : (i32, i32) -> (i32, i32)
  return %r#0 : i32
}
