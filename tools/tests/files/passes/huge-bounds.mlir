// RUN: --affine-loop-unroll-jam --affine-loop-tile=tile-size=8 --affine-loop-normalize --lower-affine --check-by-running

// A count of the iterations, or the end of a tile, would overflow.
// CHECK-LABEL: @starts_near_the_end(
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: return
func.func @starts_near_the_end(%n: index, %out: memref<index>) {
  affine.for %i = 9223372036854775806 to %n step 5 {
    affine.store %i, %out[] : memref<index>
  }
  return
}

// CHECK-LABEL: @ends_near_the_start(
// CHECK-NOT: arith.subi
// CHECK: scf.parallel
func.func @ends_near_the_start(%n: index, %out: memref<index>) {
  affine.parallel (%i) = (symbol(%n)) to (-9223372036854775807) step (3) {
    affine.store %i, %out[] : memref<index>
  }
  return
}

// The second constraint has no value where the first one fails, so those runs are undefined from the start.
// CHECK-LABEL: @later_constraint_overflows(
func.func @later_constraint_overflows(%n: index, %out: memref<index>) {
  affine.if affine_set<()[s0] : (s0 == 0, s0 * 4611686018427387904 == 0)>()[%n] {
    affine.store %n, %out[] : memref<index>
  }
  return
}
