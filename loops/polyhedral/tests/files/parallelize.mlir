// RUN: --affine-parallelize --assume-no-overlap --check-by-running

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

// A vector reaches into what the next iterations write.
// CHECK: func.func @wide
// CHECK-NEXT: affine.for
func.func @wide(%m: memref<12xi32>, %v: vector<4xi32>) {
  affine.for %i = 0 to 8 {
    affine.vector_store %v, %m[%i] : memref<12xi32>, vector<4xi32>
  }
  return
}

// With these strides, the rows overlap.
// CHECK: func.func @windows
// CHECK-NEXT: memref.reinterpret_cast
// CHECK-NEXT: affine.for
func.func @windows(%flat: memref<8xi32>, %x: i32) {
  %m = memref.reinterpret_cast %flat to offset: [0], sizes: [4, 4], strides: [1, 1]
      : memref<8xi32> to memref<4x4xi32, strided<[1, 1]>>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %x, %m[%i, %j] : memref<4x4xi32, strided<[1, 1]>>
    }
  }
  return
}

// The buffer of the tensor exists before the allocation gets out, so they are apart.
// CHECK: func.func @escapes_later
// CHECK: affine.parallel
func.func @escapes_later(%t: tensor<8xi32>) -> tensor<8xi32> {
  %out = memref.alloc() : memref<8xi32>
  %in = bufferization.to_buffer %t : tensor<8xi32> to memref<8xi32>
  affine.for %i = 0 to 8 {
    %x = affine.load %in[7 - %i] : memref<8xi32>
    affine.store %x, %out[%i] : memref<8xi32>
  }
  %r = bufferization.to_tensor %out : memref<8xi32> to tensor<8xi32>
  return %r : tensor<8xi32>
}

// CHECK: func.func @escapes_first
// CHECK: affine.for
func.func @escapes_first(%m: memref<8xi32>, %pick: i1) {
  %out = memref.alloca() : memref<8xi32>
  memref.copy %m, %out : memref<8xi32> to memref<8xi32>
  %in = arith.select %pick, %m, %out : memref<8xi32>
  affine.for %i = 0 to 8 {
    %x = affine.load %in[7 - %i] : memref<8xi32>
    affine.store %x, %out[%i] : memref<8xi32>
  }
  return
}

// Arguments are distinct arrays, unless a call shows otherwise, directly or not.
// CHECK: func.func @reverse(
// CHECK-NEXT: affine.parallel
func.func @reverse(%from: memref<8xi32>, %to: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %from[7 - %i] : memref<8xi32>
    affine.store %x, %to[%i] : memref<8xi32>
  }
  return
}

// CHECK: func.func private @mirror
// CHECK-NEXT: affine.for
func.func private @mirror(%from: memref<8xi32>, %to: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %from[7 - %i] : memref<8xi32>
    affine.store %x, %to[%i] : memref<8xi32>
  }
  return
}

func.func private @pass_on(%a: memref<8xi32>, %b: memref<8xi32>) {
  call @mirror(%a, %b) : (memref<8xi32>, memref<8xi32>) -> ()
  return
}

memref.global "private" @table : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

// CHECK: func.func private @from_table
// CHECK-NEXT: memref.get_global
// CHECK-NEXT: affine.for
func.func private @from_table(%to: memref<8xi32>) {
  %from = memref.get_global @table : memref<8xi32>
  affine.for %i = 0 to 8 {
    %x = affine.load %from[7 - %i] : memref<8xi32>
    affine.store %x, %to[%i] : memref<8xi32>
  }
  return
}

func.func @callers(%a: memref<8xi32>, %b: memref<8xi32>) {
  call @reverse(%a, %b) : (memref<8xi32>, memref<8xi32>) -> ()
  call @reverse(%b, %a) : (memref<8xi32>, memref<8xi32>) -> ()
  call @pass_on(%a, %a) : (memref<8xi32>, memref<8xi32>) -> ()
  %table = memref.get_global @table : memref<8xi32>
  call @from_table(%table) : (memref<8xi32>) -> ()
  return
}
