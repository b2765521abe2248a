// Counts how often each residue modulo 7 is among the first n values of i * i + 2 * k + 3 + 5.
func.func @squares(%n: index, %k: index, %counts: tensor<7xi32>) -> tensor<7xi32> {
  %tallied = toy.repeat %n with %counts : tensor<7xi32> {
  ^bb0(%round: index, %so_far: tensor<7xi32>):
    %three = toy.constant #toy.residue<3> : !toy.ring<7>
    %five = toy.constant #toy.residue<5> : !toy.ring<7>
    %i = toy.wrap %round : !toy.ring<7>
    %offset = toy.wrap %k : !toy.ring<7>
    %twice = toy.add %offset, %offset : !toy.ring<7>
    %square = toy.mul %i, %i : !toy.ring<7>
    %a = toy.add %square, %twice : !toy.ring<7>
    %b = toy.add %three, %a : !toy.ring<7>
    %bucket = toy.add %b, %five : !toy.ring<7>
    %next = toy.tally %bucket in %so_far : !toy.ring<7>, tensor<7xi32> -> tensor<7xi32>
    toy.yield %next : tensor<7xi32>
  }
  return %tallied : tensor<7xi32>
}

// RUN: --toy-lower
// CHECK: tensor.extract
// CHECK: tensor.insert
