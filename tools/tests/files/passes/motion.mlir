// RUN: --loop-invariant-code-motion --control-flow-sink --check-by-running

// The division may be undefined, and the loop may not run.
// CHECK: @hoisted
// CHECK: arith.muli
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.divsi
func.func @hoisted(%n: index, %x: i32, %y: i32) {
  %one = arith.constant 1 : index
  scf.for %i = %one to %n step %one {
    %product = arith.muli %x, %y : i32
    %quotient = arith.divsi %product, %y : i32
    vector.print %quotient : i32
  }
  return
}

// CHECK: @sunk
// CHECK-NEXT: memref.load
// CHECK-NEXT: scf.if
// CHECK-NEXT: arith.muli
func.func @sunk(%c: i1, %cell: memref<i32>) {
  %old = memref.load %cell[] : memref<i32>
  %square = arith.muli %old, %old : i32
  scf.if %c {
    memref.store %square, %cell[] : memref<i32>
  }
  return
}
