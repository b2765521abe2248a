// RUN: --canonicalize --mlir-print-local-scope

// Applies compose into the access, and the loops' steps and ranges decide the division and the remainder.
// CHECK: func.func @tiled_subscripts
// CHECK: affine.load %arg0[%arg2 floordiv 8, %arg3]
func.func @tiled_subscripts(%m: memref<?x8xf32>, %out: memref<f32>) {
  affine.for %tile = 0 to 64 step 8 {
    affine.for %i = 0 to 8 {
      %flat = affine.apply affine_map<(a, b) -> (a + b)>(%tile, %i)
      %x = affine.load %m[%flat floordiv 8, %flat mod 8] : memref<?x8xf32>
      affine.store %x, %out[] : memref<f32>
    }
  }
  return
}

// The outermost result is not reduced, so it takes the digit that the basis leaves out.
// CHECK: func.func @shorter_basis
// CHECK-NEXT: %0 = affine.linearize_index disjoint [%arg0, %arg1] by (2, 3)
// CHECK-NEXT: return %0, %arg2
func.func @shorter_basis(%a: index, %b: index, %c: index) -> (index, index) {
  %flat = affine.linearize_index disjoint [%a, %b, %c] by (2, 3, 5) : index
  %digits:2 = affine.delinearize_index %flat into (3, 5) : index, index
  return %digits#0, %digits#1 : index, index
}
