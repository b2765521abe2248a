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
