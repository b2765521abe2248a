// RUN: --canonicalize --check-by-running

// CHECK-LABEL: func.func @nested_parallel_loops(
// CHECK: scf.parallel (%{{.*}}, %{{.*}}) = (%c0, %c0) to (%c4, %c5)
// CHECK-NOT: scf.parallel
func.func @nested_parallel_loops(%m: memref<4x5xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    scf.parallel (%j) = (%c0) to (%c5) step (%c1) {
      memref.store %j, %m[%i, %j] : memref<4x5xindex>
    }
  }
  return
}

// CHECK-LABEL: func.func @parallel_sums(
// CHECK: %[[ONCE:.*]] = arith.addi %arg0, %arg1
// CHECK-NEXT: scf.parallel {{.*}} init (%arg0) -> index
// CHECK: return %[[ONCE]]
func.func @parallel_sums(%x: index, %n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %once = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%x) -> index {
    scf.reduce(%n : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  %many = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%x) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
  }
  return %once, %many : index, index
}

// CHECK-LABEL: func.func @the_body_knows_the_test(
// CHECK: } do {
// CHECK-NEXT: ^bb0
// CHECK-NEXT: memref.store %true
// CHECK-NEXT: memref.store %false
func.func @the_body_knows_the_test(%n: index, %m: memref<2xi1>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.while (%i = %c0) : (index) -> (index, i1) {
    %goes_on = arith.cmpi slt, %i, %n : index
    scf.condition(%goes_on) %i, %goes_on : index, i1
  } do {
^bb0(%i: index, %went_on: i1):
    %is_past = arith.cmpi sge, %i, %n : index
    memref.store %went_on, %m[%c0] : memref<2xi1>
    memref.store %is_past, %m[%c1] : memref<2xi1>
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  return %r#0 : index
}

// CHECK-LABEL: func.func @work_under_the_test_moves_to_the_body(
// CHECK-NOT: scf.if
// CHECK: } do {
// CHECK: memref.store
func.func @work_under_the_test_moves_to_the_body(%n: index, %m: memref<index>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.while (%i = %c0) : (index) -> index {
    %goes_on = arith.cmpi slt, %i, %n : index
    %next = scf.if %goes_on -> index {
      memref.store %i, %m[] : memref<index>
      %sum = arith.addi %i, %c1 : index
      scf.yield %sum : index
    } else {
      scf.yield %n : index
    }
    scf.condition(%goes_on) %next : index
  } do {
^bb0(%i: index):
    scf.yield %i : index
  }
  return %r : index
}

// CHECK-LABEL: func.func @a_switch_that_stays(
// CHECK-NEXT: scf.index_switch %arg0 -> i32
// CHECK-NEXT: case 2 {
// CHECK: default {
func.func @a_switch_that_stays(%n: index, %x: i32, %y: i32) -> i32 {
  %r = scf.index_switch %n -> i32
  case 2 { scf.yield %x : i32 }
  default { scf.yield %y : i32 }
  return %r : i32
}

// A bound without a variable means nothing, so this loop runs once.
// CHECK-LABEL: func.func @surplus_bounds(
// CHECK-NOT: scf.parallel
// CHECK: memref.store %c0, %arg0[%c0]
func.func @surplus_bounds(%m: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0, %c1) to (%c1, %c1) step (%c1) {
    memref.store %i, %m[%i] : memref<4xindex>
  }
  return
}
