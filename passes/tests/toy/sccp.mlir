// RUN: --sccp

// CHECK-LABEL: @one_way
// CHECK: %[[TWO:.*]] = toy.literal 2
// CHECK: toy.show %[[TWO]]
toy.define @one_way(%x: index) {
  %one = toy.literal 1 : index -> index
  %never = toy.less %one, %one
  %picked = toy.choose %never -> index { toy.give %x : index } else { toy.give %one : index }
  %sum = toy.invoke @double(%picked) : (index) -> index
  toy.show %sum : index
  toy.give
}

toy.define private @double(%x: index) -> index {
  %sum = toy.add %x, %x
  toy.give %sum : index
}

// CHECK-LABEL: @counting
// CHECK: %[[LAST:.*]] = toy.repeat
// CHECK: toy.show %[[LAST]]
toy.define @counting() {
  %one = toy.literal 1 : index -> index
  %last = toy.repeat(%one) : (index) -> index {
  ^body(%count: index):
    %next = toy.add %count, %one
    toy.give %next : index
  }
  toy.show %last : index
  toy.give
}
