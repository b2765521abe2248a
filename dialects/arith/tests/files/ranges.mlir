// RUN: --int-range-optimizations --arith-unsigned-when-equivalent --check-by-running

// CHECK: @counter
// CHECK-NOT: arith.cmpi
// CHECK: arith.divui
// CHECK: arith.divsi %arg0
func.func @counter(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %ten = arith.constant 10 : i32
  %last = scf.for %i = %zero to %ten step %three iter_args(%previous = %x) -> i32 : i32 {
    %is_inside = arith.cmpi slt, %i, %ten : i32
    %third = arith.divsi %i, %three : i32
    %next = arith.select %is_inside, %third, %previous : i32
    scf.yield %next : i32
  }
  %unknown = arith.divsi %x, %three : i32
  %sum = arith.addi %last, %unknown : i32
  return %sum : i32
}
