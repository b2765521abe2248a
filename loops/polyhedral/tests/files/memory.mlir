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

// The caller may pass one buffer for both.
// CHECK: func.func @two_arguments
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.load
func.func @two_arguments(%a: memref<4xi32>, %b: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[0] : memref<4xi32>
    %y = arith.addi %x, %x : i32
    affine.store %y, %b[%i] : memref<4xi32>
  }
  return
}

// A subscript is computed from a load that is replaced.
// CHECK: func.func @loaded_subscript
// CHECK: return %arg2
func.func @loaded_subscript(%m: memref<20xi32>, %at: index, %x: i32, %y: i32) -> i32 {
  %cell = memref.alloca() : memref<index>
  affine.store %at, %cell[] : memref<index>
  %again = affine.load %cell[] : memref<index>
  %next = affine.apply affine_map<()[s0] -> (s0 mod 4)>()[%again]
  affine.store %x, %m[10] : memref<20xi32>
  affine.store %y, %m[symbol(%next)] : memref<20xi32>
  %r = affine.load %m[10] : memref<20xi32>
  return %r : i32
}
