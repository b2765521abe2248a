// RUN: --convert-scf-to-cf --check-by-running

// CHECK: @unsigned_loop
// CHECK: arith.cmpi ult
// CHECK-NEXT: cf.cond_br
func.func @unsigned_loop(%n: i8) -> i8 {
  %one = arith.constant 1 : i8
  %r = scf.for unsigned %i = %one to %n step %one iter_args(%sum = %one) -> i8 : i8 {
    %next = arith.addi %sum, %i : i8
    scf.yield %next : i8
  }
  return %r : i8
}

// A case that does not fit in 32 bits is not taken for 0.
// CHECK: @wide_case
// CHECK: 4294967296: ^bb1
func.func @wide_case(%i: index, %a: i32, %b: i32) -> i32 {
  %r = scf.index_switch %i -> i32
  case 4294967296 {
    scf.yield %a : i32
  }
  default {
    scf.yield %b : i32
  }
  return %r : i32
}
