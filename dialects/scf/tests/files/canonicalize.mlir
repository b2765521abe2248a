// RUN: --canonicalize --check-by-running

// CHECK: @one_trip
// CHECK-NEXT: arith.muli %arg0, %arg0
// CHECK-NEXT: return
func.func @one_trip(%x: i32) -> i32 {
  %zero = arith.constant 0 : index
  %three = arith.constant 3 : index
  %r = scf.for %i = %zero to %three step %three iter_args(%v = %x) -> i32 {
    %square = arith.muli %v, %v : i32
    scf.yield %square : i32
  }
  return %r : i32
}

// CHECK: @unchanged_value
// CHECK-NEXT: return %arg1
func.func @unchanged_value(%n: index, %x: i32) -> i32 {
  %one = arith.constant 1 : index
  %r = scf.for %i = %one to %n step %one iter_args(%v = %x) -> i32 {
    scf.yield %v : i32
  }
  return %r : i32
}

// CHECK: @nested_conditions
// CHECK-NEXT: arith.andi %arg0, %arg1
// CHECK-NEXT: scf.if %0
// CHECK-NEXT: vector.print
func.func @nested_conditions(%a: i1, %b: i1) {
  scf.if %a {
    scf.if %b {
      vector.print str "both"
    }
  }
  return
}

// A whole row becomes one conditional, with only the result that is still used.
// CHECK: func.func @row_of_conditionals
// CHECK-NEXT: %0 = scf.if
// CHECK-NOT: scf.if
// CHECK: return %0
func.func @row_of_conditionals(%c: i1, %m: memref<i32>, %x: i32) -> i32 {
  %first = scf.if %c -> i32 {
    %old = memref.atomic_rmw addi %x, %m[] : (i32, memref<i32>) -> i32
    scf.yield %old : i32
  } else {
    scf.yield %x : i32
  }
  %second = scf.if %c -> i32 {
    %old = memref.atomic_rmw addi %first, %m[] : (i32, memref<i32>) -> i32
    scf.yield %old : i32
  } else {
    scf.yield %first : i32
  }
  %third = scf.if %c -> i32 {
    %old = memref.atomic_rmw addi %second, %m[] : (i32, memref<i32>) -> i32
    scf.yield %old : i32
  } else {
    scf.yield %second : i32
  }
  return %third : i32
}
