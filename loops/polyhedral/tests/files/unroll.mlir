// RUN: --affine-loop-unroll=unroll-factor=2 --allow-unregistered-dialect --mlir-print-local-scope

// With a negative bound, the loop for what is left over must not start below zero.
// CHECK: func.func @unknown_bound
// CHECK-NEXT: to affine_map<()[s0] -> ((s0 floordiv 2) * 2)>()[%arg0] step 2
// CHECK: = max affine_map<()[s0] -> ((s0 floordiv 2) * 2, 0)>()[%arg0] to %arg0
func.func @unknown_bound(%n: index) {
  affine.for %i = 0 to %n {
    "toy.visit"(%i) : (index) -> ()
  }
  return
}

// The last copy yields its own index.
// CHECK: func.func @last_index
// CHECK: %1 = affine.apply affine_map<(d0) -> (d0 + 1)>
// CHECK: affine.yield %1
func.func @last_index(%init: index) -> index {
  %r = affine.for %i = 0 to 6 iter_args(%previous = %init) -> index {
    "toy.visit"(%previous) : (index) -> ()
    affine.yield %i : index
  }
  return %r : index
}
