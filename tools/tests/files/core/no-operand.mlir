// RUN: --cse

// The first print has no operand, though a value's name comes next. The second has one on a later line.
// CHECK: vector.print
// CHECK-NEXT: %sum, %overflow = arith.addui_extended
// CHECK-NEXT: vector.print %sum : i8
func.func @main(%x: i8) {
  vector.print
  %sum, %carry = arith.addui_extended %x, %x : i8, i1
  vector.print
    %sum : i8
  return
}
