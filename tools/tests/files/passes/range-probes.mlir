// RUN: --int-range-optimizations --check-by-running

// CHECK: test.reflect_bounds {smax = 12 : si8, smin = 4 : si8, umax = 12 : ui8, umin = 4 : ui8}
func.func @doubled() -> i8 {
  %x = test.with_bounds {umin = 2 : i8, umax = 6 : i8, smin = 2 : i8, smax = 6 : i8} : i8
  %twice = arith.addi %x, %x : i8
  %seen = test.reflect_bounds %twice : i8
  return %seen : i8
}
