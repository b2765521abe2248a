// RUN: --canonicalize

func.func private @callee(i32) -> i64

// CHECK-LABEL: func.func @known_callee(
// CHECK-NEXT: call @callee(%arg0) : (i32) -> i64
func.func @known_callee(%x: i32) -> i64 {
  %f = constant @callee : (i32) -> i64
  %r = call_indirect %f(%x) : (i32) -> i64
  return %r : i64
}

// CHECK-LABEL: func.func @unknown_callee(
// CHECK-NEXT: call_indirect %arg0(%arg1) : (i32) -> i64
func.func @unknown_callee(%f: (i32) -> i64, %x: i32) -> i64 {
  %r = call_indirect %f(%x) : (i32) -> i64
  return %r : i64
}
