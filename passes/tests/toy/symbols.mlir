// RUN: --symbol-privatize=exclude=main --duplicate-function-elimination --symbol-dce --remove-dead-values

// CHECK: toy.define private @first(%arg0: index) {
// CHECK-NOT: toy.define private
// CHECK: toy.define @main
// CHECK-COUNT-2: toy.invoke @first(%arg0) : (index) -> ()
toy.define @first(%shown: index, %ignored: index) -> index {
  toy.show %shown : index
  toy.give %ignored : index
}

toy.define @second(%shown: index, %ignored: index) -> index {
  toy.show %shown : index
  toy.give %ignored : index
}

toy.define @uncalled() {
  toy.give
}

toy.define @main(%x: index, %y: index) {
  %a = toy.invoke @first(%x, %y) : (index, index) -> index
  %b = toy.invoke @second(%x, %y) : (index, index) -> index
  toy.give
}
