// RUN: --affine-loop-tile=cache-size=1 --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @sixteen_times_too_large(
// CHECK-COUNT-2: 0 to 64 step 4
func.func @sixteen_times_too_large(%m: memref<64x64xi32>, %x: i32) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %x, %m[%i, %j] : memref<64x64xi32>
    }
  }
  return
}

// CHECK-LABEL: @an_access_under_a_condition(
// CHECK: 0 to 1024 step 2
func.func @an_access_under_a_condition(%m: memref<1024xi32>, %x: i32) {
  affine.for %i = 0 to 1024 {
    affine.if affine_set<(i) : (511 - i >= 0)>(%i) {
      affine.store %x, %m[%i] : memref<1024xi32>
    }
  }
  return
}
