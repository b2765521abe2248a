// RUN: --affine-raise-from-memref --assume-no-index-wrap --mlir-print-local-scope

// CHECK-LABEL: @sums_and_multiples(
// CHECK: affine.load %arg0[%arg2 * 3 + symbol(%arg1)]
// CHECK: affine.store
func.func @sums_and_multiples(%m: memref<64xi32>, %n: index) {
  %c3 = arith.constant 3 : index
  affine.for %i = 0 to 4 {
    %p = arith.muli %i, %c3 : index
    %q = arith.addi %p, %n : index
    %e = memref.load %m[%q] : memref<64xi32>
    %s = arith.subi %q, %i : index
    memref.store %e, %m[%s] : memref<64xi32>
  }
  return
}

// CHECK-LABEL: @a_square_is_not_affine(
// CHECK: memref.store
func.func @a_square_is_not_affine(%m: memref<64xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    %p = arith.muli %i, %i : index
    memref.store %x, %m[%p] : memref<64xi32>
  }
  return
}
