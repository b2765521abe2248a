// RUN: --promote-buffers-to-stack

// The stack would grow with each round of the loop.
// CHECK: memref.alloca() : memref<2xf32>
// CHECK: memref.alloc() : memref<4xf32>
func.func @loop_of_branches(%again: i1) {
  %once = memref.alloc() : memref<2xf32>
  cf.br ^round
^round:
  %each = memref.alloc() : memref<4xf32>
  cf.cond_br %again, ^round, ^done
^done:
  return
}

// CHECK-LABEL: @counted_loop
// CHECK: memref.alloc() : memref<4xf32>
func.func @counted_loop(%n: index) {
  scf.for %i = %n to %n step %n {
    %each = memref.alloc() : memref<4xf32>
  }
  return
}
