// Doubling 1 modulo 7 only ever gives 1, 2 and 4. Multiplying 0 by anything stays 0, so ^never never runs.
func.func @powers(%n: index) -> index {
  %zero = toy.constant #toy.residue<0> : !toy.ring<7>
  %one = toy.constant #toy.residue<1> : !toy.ring<7>
  %two = toy.constant #toy.residue<2> : !toy.ring<7>
  %power, %nothing = toy.repeat %n with %one, %zero : !toy.ring<7>, !toy.ring<7> {
  ^bb0(%round: index, %p: !toy.ring<7>, %z: !toy.ring<7>):
    %doubled = toy.mul %p, %two : !toy.ring<7>
    %still_zero = toy.mul %doubled, %z : !toy.ring<7>
    toy.yield %doubled, %still_zero : !toy.ring<7>, !toy.ring<7>
  }
  toy.if_zero %nothing : !toy.ring<7>, ^done(%power : !toy.ring<7>), ^never
^never:
  %five = toy.constant #toy.residue<5> : !toy.ring<7>
  toy.if_zero %power : !toy.ring<7>, ^done(%five : !toy.ring<7>), ^done(%zero : !toy.ring<7>)
^done(%result: !toy.ring<7>):
  %index = toy.lift %result : !toy.ring<7>
  return %index : index
}

// RUN: --toy-lower
// CHECK: scf.for
// CHECK: cf.cond_br
