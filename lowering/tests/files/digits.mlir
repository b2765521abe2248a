// RUN: --affine-expand-index-ops --check-by-running --mlir-print-local-scope
// RUN: --affine-expand-index-ops-as-affine --check-by-running --mlir-print-local-scope
// RUN: --lower-affine --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @digits(
// CHECK-NOT: affine.delinearize_index
func.func @digits(%x: i16, %y: i8) -> (index, index, index) {
  %c1 = arith.constant 1 : index
  %i = arith.index_cast %x : i16 to index
  %j = arith.index_castui %y : i8 to index
  %n = arith.addi %j, %c1 : index
  %d:3 = affine.delinearize_index %i into (%n, 4) : index, index, index
  return %d#0, %d#1, %d#2 : index, index, index
}

// CHECK-LABEL: @linear_index(
// CHECK-NOT: affine.linearize_index
func.func @linear_index(%x: i8, %m: memref<4xindex>) {
  %c2 = arith.constant 2 : index
  %n = arith.index_castui %x : i8 to index
  affine.for %i = 0 to 4 {
    %l = affine.linearize_index [%i, %n, %c2] by (300, 3) : index
    affine.store %l, %m[%i] : memref<4xindex>
  }
  return
}
