// RUN: --sccp --check-by-running

// What changes after the switch was first visited still reaches the case that carries it.
// CHECK: arith.addi %1, %0
// CHECK: return %1
func.func @late(%x: i32) -> i32 {
  %a = arith.constant 1 : i32
  cf.br ^head(%a : i32)
^head(%b: i32):
  cf.switch %x : i32, [
    default: ^done(%a : i32),
    0: ^done(%a : i32),
    1: ^done(%a : i32),
    2: ^done(%a : i32),
    3: ^done(%a : i32),
    4: ^done(%a : i32),
    5: ^done(%a : i32),
    6: ^done(%a : i32),
    7: ^done(%b : i32),
    8: ^done(%a : i32),
    9: ^done(%a : i32)
  ]
^done(%r: i32):
  %small = arith.cmpi slt, %r, %x : i32
  %next = arith.addi %r, %b : i32
  cf.cond_br %small, ^head(%next : i32), ^exit
^exit:
  return %r : i32
}
