// RUN: --scf-for-loop-canonicalization --check-by-running

// Bounds that leave no iteration contradict each other. Either result may win, and the loop still never runs.
// CHECK: scf.for %arg1 = %c9 to %c2
func.func @backwards(%out: memref<index>) {
  %start = arith.constant 9 : index
  %end = arith.constant 2 : index
  %step = arith.constant 3 : index
  scf.for %i = %start to %end step %step {
    %least = affine.min affine_map<(d0) -> (d0, 5)>(%i)
    memref.store %least, %out[] : memref<index>
  }
  return
}
