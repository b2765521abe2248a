// RUN: --affine-parallelize --check-by-running

// Each row needs the one before, but its columns are independent.
// CHECK: func.func @rows
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.parallel
func.func @rows(%m: memref<8x8xi32>) {
  affine.for %i = 1 to 8 {
    affine.for %j = 0 to 7 {
      %x = affine.load %m[%i - 1, %j + 1] : memref<8x8xi32>
      affine.store %x, %m[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

// The step keeps the odd elements that are read apart from the even ones that are written.
// CHECK: func.func @evens
// CHECK-NEXT: affine.parallel
func.func @evens(%m: memref<12xi32>) {
  affine.for %i = 0 to 8 step 2 {
    %x = affine.load %m[%i + 3] : memref<12xi32>
    affine.store %x, %m[%i] : memref<12xi32>
  }
  return
}

// Equal subscripts of a buffer and of a view of it are different elements.
// CHECK: func.func @through_a_view
// CHECK-NOT: affine.parallel
func.func @through_a_view(%m: memref<9xi32>) {
  %shifted = memref.subview %m[1] [8] [1] : memref<9xi32> to memref<8xi32, strided<[1], offset: 1>>
  affine.for %i = 0 to 8 {
    %x = affine.load %m[%i] : memref<9xi32>
    affine.store %x, %shifted[%i] : memref<8xi32, strided<[1], offset: 1>>
  }
  return
}
