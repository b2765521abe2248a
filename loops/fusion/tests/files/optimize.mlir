// RUN: --optimize-tensors --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @through_a_reshape_into_a_sum
// CHECK: linalg.generic
// CHECK-SAME: "reduction"
// CHECK-NOT: linalg.generic
func.func @through_a_reshape_into_a_sum(%x: tensor<2x6xf32>, %sum: tensor<f32>) -> tensor<f32> {
  %e = math.exp %x : tensor<2x6xf32>
  %flat = tensor.collapse_shape %e [[0, 1]] : tensor<2x6xf32> into tensor<12xf32>
  %r = linalg.reduce { arith.addf } ins(%flat : tensor<12xf32>) outs(%sum : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}

// CHECK-LABEL: @nothing_costly_twice
// CHECK: math.exp
// CHECK-NOT: math.exp
func.func @nothing_costly_twice(%x: tensor<8xf32>, %y: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %e = math.exp %x : tensor<8xf32>
  %a = arith.addf %e, %y : tensor<8xf32>
  %b = arith.mulf %e, %y : tensor<8xf32>
  return %a, %b : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @transposed_weights
// CHECK-NOT: linalg.transpose
// CHECK: linalg.matmul indexing_maps
func.func @transposed_weights(%x: tensor<2x3xf32>, %w: tensor<4x3xf32>, %y: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %e = tensor.empty() : tensor<3x4xf32>
  %t = linalg.transpose ins(%w : tensor<4x3xf32>) outs(%e : tensor<3x4xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%x, %t : tensor<2x3xf32>, tensor<3x4xf32>) outs(%y : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

// CHECK-LABEL: @only_constants
// CHECK-NEXT: arith.constant dense<[5, 7, 9]>
// CHECK-NEXT: return
func.func @only_constants() -> tensor<3xi32> {
  %k = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %zero = arith.constant dense<0> : tensor<3xi32>
  %e = tensor.empty() : tensor<3x2xi32>
  %t = linalg.transpose ins(%k : tensor<2x3xi32>) outs(%e : tensor<3x2xi32>) permutation = [1, 0]
  %r = linalg.reduce { arith.addi } ins(%t : tensor<3x2xi32>) outs(%zero : tensor<3xi32>) dimensions = [1]
  return %r : tensor<3xi32>
}

// Each wide product is narrowed before the other is made.
// CHECK-LABEL: @one_branch_at_a_time
// CHECK: linalg.matmul
// CHECK-NEXT: linalg.matvec
// CHECK: linalg.matmul
// CHECK-NEXT: linalg.matvec
func.func @one_branch_at_a_time(%a: tensor<8x1xi32>, %b: tensor<1x8xi32>, %c: tensor<1x8xi32>, %z: tensor<8x8xi32>,
                                %v: tensor<8xi32>) -> (tensor<8xi32>, tensor<8xi32>) {
  %p = linalg.matmul ins(%a, %b : tensor<8x1xi32>, tensor<1x8xi32>) outs(%z : tensor<8x8xi32>) -> tensor<8x8xi32>
  %q = linalg.matmul ins(%a, %c : tensor<8x1xi32>, tensor<1x8xi32>) outs(%z : tensor<8x8xi32>) -> tensor<8x8xi32>
  %r = linalg.matvec ins(%p, %v : tensor<8x8xi32>, tensor<8xi32>) outs(%v : tensor<8xi32>) -> tensor<8xi32>
  %s = linalg.matvec ins(%q, %v : tensor<8x8xi32>, tensor<8xi32>) outs(%v : tensor<8xi32>) -> tensor<8xi32>
  return %r, %s : tensor<8xi32>, tensor<8xi32>
}

// CHECK-LABEL: @wide_hidden_layer
// CHECK-NOT: tensor<256x128xi64>
// CHECK: scf.for
// CHECK: linalg.matmul
// CHECK-SAME: -> tensor<32x128xi64>
func.func @wide_hidden_layer(%x: tensor<256x1xi64>, %up: tensor<1x128xi64>, %down: tensor<128x1xi64>) -> tensor<256x1xi64> {
  %zero = arith.constant 0 : i64
  %e = tensor.empty() : tensor<256x128xi64>
  %f = linalg.fill ins(%zero : i64) outs(%e : tensor<256x128xi64>) -> tensor<256x128xi64>
  %h = linalg.matmul ins(%x, %up : tensor<256x1xi64>, tensor<1x128xi64>) outs(%f : tensor<256x128xi64>) -> tensor<256x128xi64>
  %a = math.absi %h : tensor<256x128xi64>
  %y = linalg.matmul ins(%a, %down : tensor<256x128xi64>, tensor<128x1xi64>) outs(%x : tensor<256x1xi64>) -> tensor<256x1xi64>
  return %y : tensor<256x1xi64>
}
