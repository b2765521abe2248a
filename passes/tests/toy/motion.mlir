// RUN: --loop-invariant-code-motion --control-flow-sink

// The read stays, since the loop writes its cell.
// CHECK-LABEL: @hoisted
// CHECK-NEXT: toy.add
// CHECK-NEXT: toy.repeat
// CHECK-NEXT: toy.get
toy.define @hoisted(%x: index, %cell: memref<index>) {
  toy.repeat() : () -> () {
    %twice = toy.add %x, %x
    %old = toy.get %cell : memref<index>
    %new = toy.add %old, %twice
    toy.put %cell, %new : memref<index>
    toy.give
  }
  toy.give
}

// A division never leaves the test that guards it.
// CHECK-LABEL: @guarded
// CHECK: toy.choose
// CHECK-NEXT: toy.divide
toy.define @guarded(%x: index, %is_safe: i1) {
  toy.repeat() : () -> () {
    %quotient = toy.choose %is_safe -> index {
      %q = toy.divide %x, %x
      toy.give %q : index
    } else {
      toy.give %x : index
    }
    toy.show %quotient : index
    toy.give
  }
  toy.give
}

// CHECK-LABEL: @sunk
// CHECK-NEXT: toy.choose
// CHECK-NEXT: toy.add
toy.define @sunk(%x: index, %c: i1) -> index {
  %twice = toy.add %x, %x
  %picked = toy.choose %c -> index { toy.give %twice : index } else { toy.give %x : index }
  toy.give %picked : index
}
