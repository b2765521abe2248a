// RUN: --remove-proven-checks --reconcile-unrealized-casts

// x < n gives x < n + 1, and says nothing of x + 1 < n.
// CHECK-LABEL: @checks
// CHECK: toy.less %arg0, %arg1
// CHECK-NEXT: toy.check
// CHECK-NOT: toy.check
// CHECK: %[[OPEN:.*]] = toy.less %{{.*}}, %arg1 {open}
// CHECK-NEXT: toy.check %[[OPEN]]
toy.define @checks(%x: index, %n: index) {
  %inside = toy.less %x, %n
  toy.check %inside
  %one = toy.literal 1 : index -> index
  %more = toy.add %n, %one
  %follows = toy.less %x, %more
  toy.check %follows
  %next = toy.add %x, %one
  %open = toy.less %next, %n {open}
  toy.check %open
  toy.give
}

// CHECK-LABEL: @there_and_back
// CHECK-NEXT: toy.give %arg0
toy.define @there_and_back(%x: index) -> index {
  %there = builtin.unrealized_conversion_cast %x : index to i64
  %back = builtin.unrealized_conversion_cast %there : i64 to index
  toy.give %back : index
}
