// RUN: --sccp --check-by-running

func.func private @same(%x: i32) -> i32 {
  return %x : i32
}

// The value stays 1 only because the branch that would change it is never taken.
// CHECK: @optimistic
// CHECK: return %c1_i32
func.func @optimistic(%n: index) -> i32 {
  %step = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %r = scf.for %i = %step to %n step %step iter_args(%v = %one) -> i32 {
    %changed = arith.cmpi ne, %v, %one : i32
    %next = scf.if %changed -> i32 {
      %doubled = arith.addi %v, %v : i32
      scf.yield %doubled : i32
    } else {
      %kept = func.call @same(%v) : (i32) -> i32
      scf.yield %kept : i32
    }
    scf.yield %next : i32
  }
  return %r : i32
}
