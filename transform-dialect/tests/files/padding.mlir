// RUN: --transform-interpreter --verify-diagnostics --check-by-running --mlir-print-local-scope --split-input-file

// CHECK-LABEL: @to_the_bound_of_a_tile(
// CHECK-COUNT-3: tensor.pad
// CHECK: linalg.matmul {{.*}} : tensor<2x3xi32>, tensor<3x2xi32>)
// CHECK: linalg.copy
func.func @to_the_bound_of_a_tile(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l:3 = transform.structured.tile_using_for %op tile_sizes [2, 2, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %n, %p, %k = transform.structured.pad %t {padding_dimensions = [0, 1, 2], padding_values = [0 : i32, "0", 0 : i32], copy_back_op = "linalg.copy"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @not_to_the_bound(
// CHECK: tensor.pad {{.*}} nofold
// CHECK: linalg.matmul {{.*}} : tensor<?x?xi32>, tensor<?x?xi32>)
// CHECK-NOT: materialize
func.func @not_to_the_bound(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l:3 = transform.structured.tile_using_for %op tile_sizes [2, 2, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %n, %p, %k = transform.structured.pad %t use_prescribed_tensor_shapes {padding_dimensions = [0], nofold_flags = [1], copy_back_op = "none"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @transposed_copies(
// CHECK-COUNT-2: linalg.transpose
// CHECK: linalg.generic {{.*}} : tensor<4x4xi32>, tensor<5x4xi32>) outs({{.*}} : tensor<5x4xi32>)
// CHECK: linalg.transpose
func.func @transposed_copies(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %n, %p, %k = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0], transpose_paddings = [[0, 1], [1, 0], [1, 0]]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @a_neutral_value_for_a_maximum(
// CHECK: tensor<2x8xi32>
func.func @a_neutral_value_for_a_maximum(%a: tensor<2x6xi32>, %o: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} ins(%a : tensor<2x6xi32>) outs(%o : tensor<2xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.maxsi %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %n, %p, %k = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [1], padding_values = [-2147483648 : i32]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{needs a permutation of each operand}}
    %n, %p, %k = transform.structured.pad %op {transpose_paddings = [[2, 0, 1]]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{needs a padding value of type i32}}
    %n, %p, %k = transform.structured.pad %op {padding_values = [1.0 : f32]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.div ins(%a, %a : tensor<3xi32>, tensor<3xi32>) outs(%a : tensor<3xi32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.div"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{may trap on padding}}
    %n, %p, %k = transform.structured.pad %op pad_to_multiple_of [2] {padding_dimensions = [0]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @full_tiles_in_small_buffers(
// CHECK: memref.alloc() {alignment = 16 : i64} : memref<24xi8>
// CHECK-COUNT-3: linalg.fill
// CHECK-COUNT-3: linalg.copy
// CHECK: linalg.matmul
// CHECK: linalg.copy
// CHECK-COUNT-3: memref.dealloc
func.func @full_tiles_in_small_buffers(%a: memref<3x4xi32>, %b: memref<4x5xi32>, %o: memref<3x5xi32>) {
  linalg.matmul ins(%a, %b : memref<3x4xi32>, memref<4x5xi32>) outs(%o : memref<3x5xi32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l:3 = transform.structured.tile_using_for %op tile_sizes [2, 2, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %n = transform.structured.promote %t {use_full_tiles_by_default, alignment = 16} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_operand_of_its_own_size(
// CHECK: memref.alloc({{.*}}) : memref<?xi8>
// CHECK: linalg.copy
// CHECK: linalg.matmul
// CHECK-NOT: linalg.copy
func.func @one_operand_of_its_own_size(%a: memref<3x4xi32>, %b: memref<4x5xi32>, %o: memref<3x5xi32>) {
  linalg.matmul ins(%a, %b : memref<3x4xi32>, memref<4x5xi32>) outs(%o : memref<3x5xi32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l:3 = transform.structured.tile_using_for %op tile_sizes [2, 2, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %n = transform.structured.promote %t {operands_to_promote = [1], use_original_subview_size} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: memref<3x4xi32>, %b: memref<4x5xi32>, %o: memref<3x5xi32>) {
  linalg.matmul ins(%a, %b : memref<3x4xi32>, memref<4x5xi32>) outs(%o : memref<3x5xi32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l:3 = transform.structured.tile_using_for %op tile_sizes [2, 2, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    // expected-error @below {{full tiles and partial ones}}
    %n = transform.structured.promote %t {operands_to_promote = [0], use_full_tile_buffers = [true]} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: memref<3x4xi32>, %b: memref<4x5xi32>, %o: memref<3x5xi32>) {
  linalg.matmul ins(%a, %b : memref<3x4xi32>, memref<4x5xi32>) outs(%o : memref<3x5xi32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{has no subview}}
    %n = transform.structured.promote %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
