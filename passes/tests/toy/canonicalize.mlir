// RUN: --canonicalize=region-simplify=aggressive

// Constants move to the right of a commutative op, fold, and are shared.
// CHECK-LABEL: @folds
// CHECK-NEXT: %[[FIVE:.*]] = toy.literal 5
// CHECK-NEXT: %[[SUM:.*]] = toy.add %arg0, %[[FIVE]]
// CHECK-NEXT: toy.give %[[SUM]], %[[FIVE]], %arg0
toy.define @folds(%x: index) -> (index, index, index) {
  %zero = toy.literal 0 : index -> index
  %two = toy.literal 2 : index -> index
  %three = toy.literal 3 : index -> index
  %five = toy.literal 5 : index -> index
  %folded = toy.add %two, %three
  %sum = toy.add %folded, %x
  %same = toy.add %zero, %x
  %dead = toy.add %sum, %sum
  toy.give %sum, %five, %same : index, index, index
}

// A counter that only feeds itself goes, and so does a block that nothing reaches.
// CHECK-LABEL: @dead_cycle
// CHECK-NOT: toy.add
// CHECK-NOT: toy.show
toy.define @dead_cycle(%x: index, %again: i1) {
  toy.jump ^head(%x : index)
^head(%count: index):
  %next = toy.add %count, %x
  toy.fork %again, ^latch, ^end
^latch:
  toy.jump ^head(%next : index)
^lost:
  toy.show %x : index
  toy.jump ^end
^end:
  toy.give
}

// CHECK-LABEL: @equal_blocks
// CHECK-NEXT: toy.fork %arg1, ^bb1, ^bb1
toy.define @equal_blocks(%x: index, %c: i1) {
  toy.fork %c, ^left, ^right
^left:
  toy.show %x : index
  toy.give
^right:
  toy.show %x : index
  toy.give
}
