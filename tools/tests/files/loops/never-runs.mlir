// RUN: --scf-for-loop-canonicalization --check-by-running

// Bounds that leave no iteration say nothing about a minimum.
// CHECK: affine.min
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
