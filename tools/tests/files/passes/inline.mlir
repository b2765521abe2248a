// RUN: --inline --check-by-running

// CHECK-NOT: @magnitude
func.func private @magnitude(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %is_negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %is_negative, ^negate, ^keep
^negate:
  %negated = arith.subi %zero, %x : i32
  return %negated : i32
^keep:
  return %x : i32
}

// CHECK: @folded_through
// CHECK-NEXT: arith.constant 5 : i32
func.func @folded_through() -> i32 {
  %minus_five = arith.constant -5 : i32
  %r = call @magnitude(%minus_five) : (i32) -> i32
  return %r : i32
}

// CHECK: @recursive
// CHECK: call @recursive
func.func @recursive(%again: i1) {
  scf.if %again {
    %no = arith.constant false
    func.call @recursive(%no) : (i1) -> ()
  }
  return
}
