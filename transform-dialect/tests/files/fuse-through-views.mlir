// RUN: --transform-interpreter --check-by-running

// CHECK: @slice
// CHECK-NOT: linalg.exp
// CHECK: scf.for
// CHECK: linalg.exp
func.func @slice(%x: tensor<3x12xf32>, %out: tensor<10xf32>) -> tensor<10xf32> {
  %e = linalg.exp ins(%x : tensor<3x12xf32>) outs(%x : tensor<3x12xf32>) -> tensor<3x12xf32>
  %row = tensor.extract_slice %e[1, 2] [1, 10] [1, 1] : tensor<3x12xf32> to tensor<10xf32>
  %r = linalg.negf ins(%row : tensor<10xf32>) outs(%out : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

// CHECK: @expansion
// CHECK-NOT: linalg.exp
// CHECK: scf.for
// CHECK: linalg.exp
// CHECK: tensor.expand_shape
func.func @expansion(%x: tensor<30xf32>, %out: tensor<10x3xf32>) -> tensor<10x3xf32> {
  %e = linalg.exp ins(%x : tensor<30xf32>) outs(%x : tensor<30xf32>) -> tensor<30xf32>
  %rows = tensor.expand_shape %e [[0, 1]] output_shape [10, 3] : tensor<30xf32> into tensor<10x3xf32>
  %r = linalg.negf ins(%rows : tensor<10x3xf32>) outs(%out : tensor<10x3xf32>) -> tensor<10x3xf32>
  return %r : tensor<10x3xf32>
}

// CHECK: @collapse_and_cast
// CHECK-NOT: linalg.exp
// CHECK: scf.for
// CHECK: linalg.exp
// CHECK: tensor.collapse_shape
func.func @collapse_and_cast(%x: tensor<1x10x2x3xf32>, %out: tensor<10x6xf32>) -> tensor<10x6xf32> {
  %e = linalg.exp ins(%x : tensor<1x10x2x3xf32>) outs(%x : tensor<1x10x2x3xf32>) -> tensor<1x10x2x3xf32>
  %flat = tensor.collapse_shape %e [[0, 1], [2, 3]] : tensor<1x10x2x3xf32> into tensor<10x6xf32>
  %open = tensor.cast %flat : tensor<10x6xf32> to tensor<?x6xf32>
  %r = linalg.negf ins(%open : tensor<?x6xf32>) outs(%out : tensor<10x6xf32>) -> tensor<10x6xf32>
  return %r : tensor<10x6xf32>
}

// A tile of this collapse is no box of its source.
// CHECK: @stays_outside
// CHECK: linalg.exp
// CHECK: scf.for
func.func @stays_outside(%x: tensor<2x5xf32>, %out: tensor<10xf32>) -> tensor<10xf32> {
  %e = linalg.exp ins(%x : tensor<2x5xf32>) outs(%x : tensor<2x5xf32>) -> tensor<2x5xf32>
  %flat = tensor.collapse_shape %e [[0, 1]] : tensor<2x5xf32> into tensor<10xf32>
  %r = linalg.negf ins(%flat : tensor<10xf32>) outs(%out : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %last = transform.structured.match ops{["linalg.negf"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loop = transform.structured.fuse %last tile_sizes [4] {apply_cleanup}
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
