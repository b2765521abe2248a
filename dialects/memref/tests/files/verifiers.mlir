// RUN: --split-input-file --verify-diagnostics

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{needs a power of two as its alignment, found 3}}
  %a = memref.assume_alignment %m, 3 : memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{may change only the memory space}}
  %a = memref.memory_space_cast %m : memref<4xf32> to memref<5xf32, 1>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error @+1 {{needs a permutation of 2 dimensions}}
  %a = memref.transpose %m (i, j) -> (i, i) : memref<2x3xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<i32>) {
  %old = memref.generic_atomic_rmw %m[] : memref<i32> {
  ^bb0(%x: i32):
    // expected-error @+1 {{has effects, which the body of an atomic update may not}}
    memref.store %x, %m[] : memref<i32>
    memref.atomic_yield %x : i32
  }
  return
}

// -----

func.func @f(%m: memref<i32>, %wide: i64) {
  %old = memref.generic_atomic_rmw %m[] : memref<i32> {
  ^bb0(%x: i32):
    // expected-error @+1 {{i64}}
    memref.atomic_yield %wide : i64
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{which is not a 'memref.global'}}
  %g = memref.get_global @f : memref<i32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error @+1 {{needs groups of consecutive dimensions}}
  %a = memref.collapse_shape %m [[1, 0]] : memref<2x3xf32> into memref<6xf32>
  return
}

// -----

func.func @f(%m: memref<2x1xf32>) {
  // expected-error @+1 {{memref<2x1xf32>}}
  %a = memref.collapse_shape %m [] : memref<2x1xf32> into memref<f32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // expected-error @+1 {{that are not negative, found -1}}
  %a = memref.subview %m[-1] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: -1>>
  return
}
