// RUN: --canonicalize --check-by-running

// CHECK: @known_switch
// CHECK-NEXT: return %arg1
func.func @known_switch(%a: i32, %b: i32) -> i32 {
  %two = arith.constant 2 : i32
  cf.switch %two : i32, [default: ^exit(%a : i32), 2: ^exit(%b : i32)]
^exit(%r: i32):
  return %r : i32
}

// CHECK: @same_target
// CHECK-NEXT: arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return
func.func @same_target(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^exit(%a : i32), ^exit(%b : i32)
^exit(%r: i32):
  return %r : i32
}

// CHECK: @endless
// CHECK: cf.br ^bb1
func.func @endless() {
  cf.br ^one
^one:
  cf.br ^other
^other:
  cf.br ^one
}

// Each case loses the argument that its block ignores, and keeps the other.
// CHECK: func.func @dead_case_arguments
// CHECK: default: ^bb1(%arg1 : i32)
// CHECK-NEXT: 1: ^bb2(%arg2 : i32)
// CHECK-NEXT: 2: ^bb1(%arg0 : i32)
func.func @dead_case_arguments(%x: i32, %y: i32, %z: i32) -> i32 {
  cf.switch %x : i32, [default: ^first(%y, %z : i32, i32), 1: ^second(%y, %z : i32, i32), 2: ^first(%x, %y : i32, i32)]
^first(%a: i32, %b: i32):
  return %a : i32
^second(%c: i32, %d: i32):
  %square = arith.muli %d, %d : i32
  return %square : i32
}
