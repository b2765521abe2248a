// RUN: --mem2reg

// CHECK-LABEL: @through_a_loop
// CHECK-NEXT: %[[LAST:.*]] = toy.repeat(%arg0)
// CHECK-NOT: toy.get
// CHECK: toy.give %[[LAST]]
toy.define @through_a_loop(%x: index) -> index {
  %cell = toy.cell : memref<index>
  toy.put %cell, %x : memref<index>
  toy.repeat() : () -> () {
    %old = toy.get %cell : memref<index>
    %new = toy.add %old, %x
    toy.put %cell, %new : memref<index>
    toy.give
  }
  %last = toy.get %cell : memref<index>
  toy.give %last : index
}

// CHECK-LABEL: @through_blocks
// CHECK: toy.jump ^bb3(%arg1 : index)
// CHECK: toy.jump ^bb3(%arg0 : index)
toy.define @through_blocks(%x: index, %y: index, %c: i1) -> index {
  %cell = toy.cell : memref<index>
  toy.put %cell, %x : memref<index>
  toy.fork %c, ^write, ^skip
^write:
  toy.put %cell, %y : memref<index>
  toy.jump ^join
^skip:
  toy.jump ^join
^join:
  %last = toy.get %cell : memref<index>
  toy.give %last : index
}

// CHECK-LABEL: @escaping
// CHECK: toy.get
toy.define @escaping(%x: index) -> index {
  %cell = toy.cell : memref<index>
  toy.put %cell, %x : memref<index>
  toy.show %cell : memref<index>
  %last = toy.get %cell : memref<index>
  toy.give %last : index
}
