// RUN: --scf-for-loop-peeling --canonicalize --check-by-running

// CHECK: scf.for %arg0 = %c0 to %c8 step %c4
// CHECK-NEXT: vector.print %c4
// CHECK: vector.print %c2
func.func @last_step_is_short() {
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %ten = arith.constant 10 : index
  scf.for %i = %zero to %ten step %four {
    %size = affine.min affine_map<(d0) -> (4, 10 - d0)>(%i)
    vector.print %size : index
  }
  return
}
