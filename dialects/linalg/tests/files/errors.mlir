// RUN: --split-input-file --verify-diagnostics

func.func @inner_sizes(%a: memref<2x3xf32>, %b: memref<4x5xf32>, %c: memref<2x5xf32>) {
  // expected-error @+1 {{needs dimension 0 of operand 1 to have size 3, found 4}}
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<4x5xf32>) outs(%c : memref<2x5xf32>)
  return
}

// -----

func.func @integer_exponential(%a: memref<2xi32>) {
  // expected-error @+1 {{cannot compute 'exp' of (i32)}}
  linalg.exp ins(%a : memref<2xi32>) outs(%a : memref<2xi32>)
  return
}

// -----

func.func @partial_tile(%a: tensor<10xf32>, %b: tensor<3x4xf32>) {
  // expected-error @+1 {{needs a padding value}}
  %p = linalg.pack %a inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<10xf32> -> tensor<3x4xf32>
  return
}
