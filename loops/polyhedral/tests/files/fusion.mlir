// RUN: --affine-loop-fusion --check-by-running

// CHECK-LABEL: @transposed_through_a_scalar
// CHECK: memref<1x1xi32>
// CHECK-COUNT-2: affine.for
// CHECK-NOT: affine.for
func.func @transposed_through_a_scalar(%x: i32, %out: memref<4x3xi32>) {
  %m = memref.alloca() : memref<3x4xi32>
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      affine.store %x, %m[%i, %j] : memref<3x4xi32>
    }
  }
  affine.for %j = 0 to 4 {
    affine.for %i = 0 to 3 {
      %y = affine.load %m[%i, %j] : memref<3x4xi32>
      affine.store %y, %out[%j, %i] : memref<4x3xi32>
    }
  }
  return
}

// CHECK-LABEL: @reads_ahead
// CHECK-COUNT-2: affine.for
func.func @reads_ahead(%x: i32, %m: memref<9xi32>) {
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i] : memref<9xi32>
  }
  affine.for %i = 0 to 8 {
    %y = affine.load %m[%i + 1] : memref<9xi32>
    vector.print %y : i32
  }
  return
}

// CHECK-LABEL: @arguments_that_may_overlap
// CHECK: memref.extract_aligned_pointer_as_index
// CHECK: affine.if
// CHECK-NEXT: affine.for
// CHECK-NOT: affine.for
// CHECK: else
// CHECK-COUNT-2: affine.for
func.func @arguments_that_may_overlap(%x: i32, %a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %y = affine.load %a[%i] : memref<8xi32>
    affine.store %y, %b[7 - %i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @written_in_between
// CHECK-COUNT-2: affine.for
func.func @written_in_between(%x: i32, %y: i32) {
  %m = memref.alloca() : memref<4xi32>
  affine.for %i = 0 to 4 {
    affine.store %x, %m[%i] : memref<4xi32>
  }
  %half = memref.subview %m[2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
  linalg.fill ins(%y : i32) outs(%half : memref<2xi32, strided<[1], offset: 2>>)
  affine.for %i = 0 to 4 {
    %z = affine.load %m[%i] : memref<4xi32>
    vector.print %z : i32
  }
  return
}
