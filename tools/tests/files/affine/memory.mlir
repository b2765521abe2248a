// RUN: --affine-loop-invariant-code-motion --affine-scalrep --check-by-running

// Only the loop that is known to run gives up its store.
// CHECK: func.func @may_not_run
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store %arg2, %arg0[0]
// CHECK-NEXT: }
// CHECK-NEXT: affine.store %arg2, %arg0[1]
func.func @may_not_run(%m: memref<2xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[0] : memref<2xi32>
  }
  affine.for %i = 0 to 3 {
    affine.store %x, %m[1] : memref<2xi32>
  }
  return
}

// The loop never writes element 0, so the temporary goes away.
// CHECK: func.func @past_a_loop
// CHECK-NOT: memref.alloca
// CHECK: return %arg0
func.func @past_a_loop(%x: i32, %y: i32) -> i32 {
  %m = memref.alloca() : memref<4xi32>
  affine.store %x, %m[0] : memref<4xi32>
  affine.for %i = 1 to 4 {
    affine.store %y, %m[%i] : memref<4xi32>
  }
  %r = affine.load %m[0] : memref<4xi32>
  return %r : i32
}
