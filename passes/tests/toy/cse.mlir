// RUN: --cse

// CHECK-LABEL: @commuted
// CHECK: toy.give %0, %0
toy.define @commuted(%x: index, %y: index) -> (index, index) {
  %a = toy.add %x, %y
  %b = toy.add %y, %x
  toy.give %a, %b : index, index
}

// CHECK-LABEL: @reads_around_a_write
// CHECK: toy.give %0, %0, %1
toy.define @reads_around_a_write(%cell: memref<index>, %x: index) -> (index, index, index) {
  %a = toy.get %cell : memref<index>
  %b = toy.get %cell : memref<index>
  toy.put %cell, %x : memref<index>
  %c = toy.get %cell : memref<index>
  toy.give %a, %b, %c : index, index, index
}

// Neither block dominates the other.
// CHECK-LABEL: @siblings
// CHECK-COUNT-2: toy.add
toy.define @siblings(%x: index, %c: i1) -> index {
  toy.fork %c, ^left, ^right
^left:
  %a = toy.add %x, %x
  toy.give %a : index
^right:
  %b = toy.add %x, %x
  toy.give %b : index
}
