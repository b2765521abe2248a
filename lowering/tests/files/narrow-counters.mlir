// RUN: --convert-scf-to-cf --check-by-running
// RUN: --scf-for-to-while --check-by-running

// The step after 240 would wrap to 104.
// CHECK-LABEL: @ends_near_the_top
// CHECK: arith.minui
func.func @ends_near_the_top() {
  %lower = arith.constant 0 : i8
  %upper = arith.constant 250 : i8
  %step = arith.constant 120 : i8
  scf.for unsigned %i = %lower to %upper step %step : i8 {
    vector.print %i : i8
  }
  return
}

// CHECK-LABEL: @single_steps
// CHECK-NOT: arith.minui
func.func @single_steps(%lower: i8, %upper: i8) {
  %step = arith.constant 1 : i8
  scf.for %i = %lower to %upper step %step : i8 {
    vector.print %i : i8
  }
  return
}
