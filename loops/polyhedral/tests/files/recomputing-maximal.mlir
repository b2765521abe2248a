// RUN: --affine-loop-fusion=maximal --check-by-running --mlir-print-local-scope
// RUN: --affine-loop-fusion=compute-tolerance=1

// CHECK-LABEL: @costly(
// CHECK: memref.alloca() : memref<2x2xi32>
func.func @costly(%m: memref<9x2xi32>) -> memref<8x9xi32> {
  %o = memref.alloc() : memref<8x9xi32>
  %b = memref.alloca() : memref<9x2xi32>
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 2 {
      %e = affine.load %m[%i, %j] : memref<9x2xi32>
      affine.store %e, %b[%i, %j] : memref<9x2xi32>
    }
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 1 {
      %p = affine.load %b[%i, 1] : memref<9x2xi32>
      %q = affine.load %b[%i + 1, 0] : memref<9x2xi32>
      %d = arith.subi %p, %q : i32
      affine.store %d, %o[%i, %j] : memref<8x9xi32>
    }
  }
  return %o : memref<8x9xi32>
}
