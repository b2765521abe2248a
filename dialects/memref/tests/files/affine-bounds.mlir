// RUN: --remove-proven-checks --canonicalize --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @digits_are_below_their_sizes(
// CHECK: return %true, %true
func.func @digits_are_below_their_sizes(%x: index) -> (i1, i1) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %d:3 = affine.delinearize_index %x into (2, 3, 4) : index, index, index
  %r = arith.cmpi slt, %d#0, %c2 : index
  %s = arith.cmpi slt, %d#1, %c3 : index
  return %r, %s : i1, i1
}

// CHECK-LABEL: @disjoint_digits_stay_in_their_box(
// CHECK: return %true
func.func @disjoint_digits_stay_in_their_box(%x: index, %y: index) -> i1 {
  %c12 = arith.constant 12 : index
  %p = affine.linearize_index disjoint [%x, %y] by (3, 4) : index
  %r = arith.cmpi slt, %p, %c12 : index
  return %r : i1
}

// CHECK-LABEL: @variables_of_a_parallel_loop(
// CHECK: affine.store %true
func.func @variables_of_a_parallel_loop(%m: memref<8xi1>) {
  %c2 = arith.constant 2 : index
  affine.parallel (%i) = (2) to (8) {
    %k = arith.cmpi sge, %i, %c2 : index
    affine.store %k, %m[%i] : memref<8xi1>
  }
  return
}
