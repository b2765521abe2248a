// RUN: --canonicalize --check-by-running

// The index may be negative or past 2 * 5 * 3, and the last digit is still right.
// CHECK-LABEL: @leading_size_is_promised_in_a_branch(
// CHECK: affine.delinearize_index %arg0 into (3)
func.func @leading_size_is_promised_in_a_branch(%x: index, %is_small: i1) -> index {
  %digits:3 = affine.delinearize_index %x into (5, 3) : index, index, index
  scf.if %is_small {
    %row = affine.linearize_index disjoint [%digits#0, %digits#1] by (2, 5) : index
    vector.print %row : index
  }
  return %digits#2 : index
}

// Without `disjoint`, the leading size says nothing.
// CHECK-LABEL: @leading_size_is_no_promise(
// CHECK: affine.delinearize_index %arg0 into (35, 3)
func.func @leading_size_is_no_promise(%x: index) -> (index, index) {
  %digits:3 = affine.delinearize_index %x into (7, 5, 3) : index, index, index
  %row = affine.linearize_index [%digits#0, %digits#1] by (2, 5) : index
  return %row, %digits#2 : index, index
}
