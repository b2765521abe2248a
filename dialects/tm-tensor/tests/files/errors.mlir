// RUN: --split-input-file --verify-diagnostics

func.func @f(%m: memref<4xi32>) {
  // expected-error @+1 {{needs a region that yields one i1}}
  tm_tensor.sort dimension(0) outs(%m : memref<4xi32>) {
  ^bb0(%a: i32, %b: i32):
    tm_tensor.yield %a : i32
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{needs a region that takes (f32, f32), found (i32, i32)}}
  tm_tensor.sort dimension(0) outs(%m : memref<4xf32>) {
  ^bb0(%a: i32, %b: i32):
    tm_tensor.yield %a : i32
  }
  return
}

// -----

func.func @f(%m: memref<4xi32>) {
  // expected-error @+1 {{works along dimension 1 of memref<4xi32>}}
  tm_tensor.sort dimension(1) outs(%m : memref<4xi32>) {
  ^bb0(%a: i32, %b: i32):
    tm_tensor.yield %a : i32
  }
  return
}

// -----

func.func @f(%m: memref<4xi32>, %i: memref<4x1xi32>, %out: memref<4x4xi32>) {
  // expected-error @+1 {{cannot place slices of memref<4xi32> in memref<4x4xi32>}}
  tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%m, %i : memref<4xi32>, memref<4x1xi32>) outs(%out : memref<4x4xi32>) {
  ^bb0(%a: i32, %b: i32):
    tm_tensor.yield %a : i32
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{needs operands of rank 2 or more}}
  tm_tensor.attention ins(%m, %m, %m : memref<4xf32>, memref<4xf32>, memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @f(%m: memref<4x4xf32>) {
  // expected-error @+1 {{needs 3 inputs and 1 outputs, found 1 and 1}}
  tm_tensor.attention ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  return
}
