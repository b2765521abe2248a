// RUN: --affine-expand-index-ops --affine-simplify-min-max --check-by-running

// CHECK-LABEL: @digits_as_subscripts
// CHECK-NOT: delinearize
func.func @digits_as_subscripts(%m: memref<2x3xi32>, %x: i32) {
  affine.for %i = 0 to 6 {
    %at:2 = affine.delinearize_index %i into (2, 3) : index, index
    affine.store %x, %m[%at#0, %at#1] : memref<2x3xi32>
  }
  return
}

// CHECK-LABEL: @becomes_a_dimension
// CHECK-NOT: affine.min
func.func @becomes_a_dimension() {
  affine.for %i = 0 to 4 {
    %least = affine.min affine_map<(i) -> (i + 2, 9)>(%i)
    %twice = affine.apply affine_map<()[s] -> (s * 2)>()[%least]
    vector.print %twice : index
  }
  return
}
