// RUN: --linalg-specialize-generic-ops --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @moves(
// CHECK: linalg.copy
// CHECK: linalg.transpose
// CHECK: linalg.broadcast {{.*}} dimensions = [1]
// CHECK: linalg.fill
func.func @moves(%a: tensor<2x3xi32>, %b: tensor<3x2xi32>, %l: tensor<2xi32>, %x: i32) -> (tensor<2x3xi32>, tensor<3x2xi32>, tensor<2x3xi32>, tensor<2xi32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]} ins(%a : tensor<2x3xi32>) outs(%a : tensor<2x3xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    linalg.yield %e0 : i32
  } -> tensor<2x3xi32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
    iterator_types = ["parallel", "parallel"]} ins(%a : tensor<2x3xi32>) outs(%b : tensor<3x2xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    linalg.yield %e0 : i32
  } -> tensor<3x2xi32>
  %u = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]} ins(%l : tensor<2xi32>) outs(%a : tensor<2x3xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    linalg.yield %e0 : i32
  } -> tensor<2x3xi32>
  %w = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} outs(%l : tensor<2xi32>) {
  ^bb0(%e0: i32):
    linalg.yield %x : i32
  } -> tensor<2xi32>
  return %r, %s, %u, %w : tensor<2x3xi32>, tensor<3x2xi32>, tensor<2x3xi32>, tensor<2xi32>
}

// CHECK-LABEL: @commuted_product(
// CHECK: linalg.matmul ins(%arg0, %arg1
func.func @commuted_product(%a: tensor<2x2xi32>, %b: tensor<2x2xi32>, %o: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]} ins(%a, %b : tensor<2x2xi32>, tensor<2x2xi32>) outs(%o : tensor<2x2xi32>) {
  ^bb0(%e0: i32, %e1: i32, %e2: i32):
    %p = arith.muli %e1, %e0 : i32
    %y = arith.addi %p, %e2 : i32
    linalg.yield %y : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// CHECK-LABEL: @transposed_factor(
// CHECK: linalg.matmul indexing_maps = {{.*}} -> (d1, d2)>
func.func @transposed_factor(%a: tensor<2x2xi32>, %b: tensor<2x2xi32>, %o: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]} ins(%a, %b : tensor<2x2xi32>, tensor<2x2xi32>) outs(%o : tensor<2x2xi32>) {
  ^bb0(%e0: i32, %e1: i32, %e2: i32):
    %p = arith.muli %e1, %e0 : i32
    %y = arith.addi %p, %e2 : i32
    linalg.yield %y : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// CHECK-LABEL: @strided_convolution(
// CHECK: linalg.conv_1d_nwc_wcf {dilations = dense<3> : tensor<1xi64>, strides = dense<2>
func.func @strided_convolution(%a: tensor<1x9x2xi32>, %k: tensor<2x2x3xi32>, %o: tensor<1x3x3xi32>) -> tensor<1x3x3xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(n, w, f, x, c) -> (n, w * 2 + x * 3, c)>, affine_map<(n, w, f, x, c) -> (x, c, f)>, affine_map<(n, w, f, x, c) -> (n, w, f)>],
    iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%a, %k : tensor<1x9x2xi32>, tensor<2x2x3xi32>) outs(%o : tensor<1x3x3xi32>) {
  ^bb0(%e0: i32, %e1: i32, %e2: i32):
    %p = arith.muli %e1, %e0 : i32
    %y = arith.addi %p, %e2 : i32
    linalg.yield %y : i32
  } -> tensor<1x3x3xi32>
  return %r : tensor<1x3x3xi32>
}

// CHECK-LABEL: @plain_convolution(
// CHECK: linalg.conv_1d ins
func.func @plain_convolution(%a: tensor<5xi32>, %k: tensor<2xi32>, %o: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(w, x) -> (w + x)>, affine_map<(w, x) -> (x)>, affine_map<(w, x) -> (w)>],
    iterator_types = ["parallel", "reduction"]} ins(%a, %k : tensor<5xi32>, tensor<2xi32>) outs(%o : tensor<4xi32>) {
  ^bb0(%e0: i32, %e1: i32, %e2: i32):
    %p = arith.muli %e1, %e0 : i32
    %y = arith.addi %p, %e2 : i32
    linalg.yield %y : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @pooling(
// CHECK: linalg.pooling_nwc_max 
func.func @pooling(%a: tensor<1x5x2xi32>, %k: tensor<2xi32>, %o: tensor<1x4x2xi32>) -> tensor<1x4x2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(n, w, c, x) -> (n, w + x, c)>, affine_map<(n, w, c, x) -> (x)>, affine_map<(n, w, c, x) -> (n, w, c)>],
    iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%a, %k : tensor<1x5x2xi32>, tensor<2xi32>) outs(%o : tensor<1x4x2xi32>) {
  ^bb0(%e0: i32, %e1: i32, %e2: i32):
    %y = arith.maxsi %e2, %e0 : i32
    linalg.yield %y : i32
  } -> tensor<1x4x2xi32>
  return %r : tensor<1x4x2xi32>
}

// CHECK-LABEL: @a_window_with_no_name(
// CHECK: linalg.generic
func.func @a_window_with_no_name(%a: tensor<5xi32>, %k: tensor<2xi32>, %o: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(w, x) -> (w + x)>, affine_map<(w, x) -> (x)>, affine_map<(w, x) -> (w)>],
    iterator_types = ["parallel", "reduction"]} ins(%a, %k : tensor<5xi32>, tensor<2xi32>) outs(%o : tensor<4xi32>) {
  ^bb0(%e0: i32, %e1: i32, %e2: i32):
    %p = arith.xori %e1, %e0 : i32
    %y = arith.addi %p, %e2 : i32
    linalg.yield %y : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @inputs_get_the_shape_of_the_result(
// CHECK: linalg.transpose
// CHECK: linalg.broadcast
// CHECK: linalg.add
func.func @inputs_get_the_shape_of_the_result(%a: tensor<4x2xi32>, %b: tensor<2x3x4xi32>) -> tensor<2x3x4xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
    iterator_types = ["parallel", "parallel", "parallel"]} ins(%a, %b : tensor<4x2xi32>, tensor<2x3x4xi32>) outs(%b : tensor<2x3x4xi32>) {
  ^bb0(%e0: i32, %e1: i32, %e2: i32):
    %y = arith.addi %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<2x3x4xi32>
  return %r : tensor<2x3x4xi32>
}
