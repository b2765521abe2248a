// RUN: --affine-loop-fusion --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @little_work_is_added(
// CHECK: memref.alloca() : memref<2x2xi32>
// CHECK: affine.for {{.*}} = 0 to 8
// CHECK: affine.for {{.*}} = 0 to 2
func.func @little_work_is_added(%m: memref<9x2xi32>) -> memref<8x9xi32> {
  %o = memref.alloc() : memref<8x9xi32>
  %b = memref.alloca() : memref<9x2xi32>
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 2 {
      %e = affine.load %m[%i, %j] : memref<9x2xi32>
      affine.store %e, %b[%i, %j] : memref<9x2xi32>
    }
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 9 {
      %p = affine.load %b[%i, 1] : memref<9x2xi32>
      %q = affine.load %b[%i + 1, 0] : memref<9x2xi32>
      %d = arith.subi %p, %q : i32
      affine.store %d, %o[%i, %j] : memref<8x9xi32>
    }
  }
  return %o : memref<8x9xi32>
}

// CHECK-LABEL: @too_much_work_is_added(
// CHECK: memref.alloca() : memref<9x2xi32>
func.func @too_much_work_is_added(%m: memref<9x2xi32>) -> memref<8x9xi32> {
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

// CHECK-LABEL: @the_consumer_may_write_the_input(
// CHECK: memref.alloca() : memref<9x2xi32>
func.func @the_consumer_may_write_the_input(%m: memref<9x2xi32>, %o: memref<8x9xi32>) {
  %b = memref.alloca() : memref<9x2xi32>
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 2 {
      %e = affine.load %m[%i, %j] : memref<9x2xi32>
      affine.store %e, %b[%i, %j] : memref<9x2xi32>
    }
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 9 {
      %p = affine.load %b[%i, 1] : memref<9x2xi32>
      %q = affine.load %b[%i + 1, 0] : memref<9x2xi32>
      %d = arith.subi %p, %q : i32
      affine.store %d, %o[%i, %j] : memref<8x9xi32>
    }
  }
  return
}
