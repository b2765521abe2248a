// The script unrolls the loop, which then folds to 3 to the power of 4, modulo 7.
module attributes {transform.with_named_sequence} {
  func.func @fourth_power() -> index {
    %four = arith.constant 4 : index
    %one = toy.constant #toy.residue<1> : !toy.ring<7>
    %three = toy.constant #toy.residue<3> : !toy.ring<7>
    %power = toy.repeat %four with %one : !toy.ring<7> {
    ^bb0(%round: index, %p: !toy.ring<7>):
      %next = toy.mul %p, %three : !toy.ring<7>
      toy.yield %next : !toy.ring<7>
    }
    %index = toy.lift %power : !toy.ring<7>
    return %index : index
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %loops = transform.structured.match interface{LoopLikeInterface} in %root : (!transform.any_op) -> !transform.any_op
    transform.toy.unroll %loops : !transform.any_op
    transform.yield
  }
}

// RUN: --transform-interpreter
// CHECK-COUNT-4: toy.mul
