// %before is still needed after it is updated, so that update needs a copy. The copy is freed on the path that drops it.
func.func @versions(%k: index, %counts: tensor<3xi32>) -> tensor<3xi32> {
  %bucket = toy.wrap %k : !toy.ring<3>
  %before = toy.tally %bucket in %counts : !toy.ring<3>, tensor<3xi32> -> tensor<3xi32>
  %after = toy.tally %bucket in %before : !toy.ring<3>, tensor<3xi32> -> tensor<3xi32>
  toy.if_zero %bucket : !toy.ring<3>, ^done(%before : tensor<3xi32>), ^done(%after : tensor<3xi32>)
^done(%kept: tensor<3xi32>):
  return %kept : tensor<3xi32>
}

// RUN: --tensors-to-buffers --toy-lower
// CHECK: memref.copy
// CHECK: memref.store
