// RUN: --toy-lower --check-by-running

// A pair goes through a call and around a loop. Lowering passes its two items instead.
!ring = !toy.ring<7>
!pair = !toy.tuple<!ring, !ring>

// CHECK-LABEL: @step(%arg0: index, %arg1: index) -> (index, index)
// CHECK: %[[SUM:.*]] = arith.remui
// CHECK: return %arg1, %[[SUM]] : index, index
func.func @step(%pair: !pair) -> !pair {
  %a, %b = toy.unpack %pair : (!pair) -> (!ring, !ring)
  %sum = toy.add %a, %b : !ring
  %next = toy.pack %b, %sum : (!ring, !ring) -> !pair
  return %next : !pair
}

// CHECK-LABEL: @fibonacci
// CHECK: %[[LOOP:.*]]:2 = scf.for
// CHECK: call @step({{.*}}) : (index, index) -> (index, index)
// CHECK: return %[[LOOP]]#0
func.func @fibonacci(%n: index) -> index {
  %zero = toy.constant #toy.residue<0> : !ring
  %one = toy.constant #toy.residue<1> : !ring
  %first = toy.pack %zero, %one : (!ring, !ring) -> !pair
  %last = toy.repeat %n with %first : !pair {
  ^bb0(%round: index, %pair: !pair):
    %next = func.call @step(%pair) : (!pair) -> !pair
    toy.yield %next : !pair
  }
  %number, %unused = toy.unpack %last : (!pair) -> (!ring, !ring)
  %index = toy.lift %number : !ring
  return %index : index
}
