// RUN: --inline

// CHECK-NOT: @larger
toy.define private @larger(%x: index, %y: index) -> index {
  %less = toy.less %x, %y
  toy.fork %less, ^second, ^first
^first:
  toy.give %x : index
^second:
  toy.give %y : index
}

// CHECK-LABEL: @caller
// CHECK-NEXT: toy.less %arg0, %arg1
// CHECK-NOT: toy.invoke
// CHECK: toy.show
toy.define @caller(%x: index, %y: index) {
  %larger = toy.invoke @larger(%x, %y) : (index, index) -> index
  toy.show %larger : index
  toy.give
}

// CHECK-LABEL: @endless
// CHECK-NEXT: toy.invoke @endless
toy.define @endless() {
  toy.invoke @endless() : () -> ()
  toy.give
}
