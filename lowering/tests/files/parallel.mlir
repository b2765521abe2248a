// RUN: --scf-forall-to-parallel --convert-linalg-to-parallel-loops --strip-debuginfo --mlir-print-debuginfo --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @grid(
// CHECK: loc(unknown)
// CHECK: scf.parallel ({{.*}}, {{.*}}) =
func.func @grid(%m: memref<2x3xi32>, %x: i32) {
  scf.forall (%i, %j) in (2, 3) {
    memref.store %x, %m[%i, %j] : memref<2x3xi32>
  }
  return
}

// CHECK-LABEL: @a_reduction_stays_sequential(
// CHECK: scf.parallel
// CHECK: scf.for
func.func @a_reduction_stays_sequential(%a: memref<2x3xi32>, %b: memref<3xi32>, %o: memref<2xi32>) {
  linalg.matvec ins(%a, %b : memref<2x3xi32>, memref<3xi32>) outs(%o : memref<2xi32>)
  return
}
