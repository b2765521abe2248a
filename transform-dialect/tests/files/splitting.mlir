// RUN: --transform-interpreter --verify-diagnostics --check-by-running --mlir-print-local-scope --split-input-file

// CHECK-LABEL: @in_two(
// CHECK: -> tensor<3x2xi32>
// CHECK: -> tensor<3x3xi32>
func.func @in_two(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.split %op after 2 {dimension = 1} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @in_given_parts(
// CHECK-COUNT-2: linalg.matmul {{.*}} -> tensor<3x2xi32>
// CHECK: linalg.matmul {{.*}} -> tensor<3x1xi32>
func.func @in_given_parts(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.param.constant 2 -> !transform.param<i64>
    %ns = transform.merge_handles %n, %n : !transform.param<i64>
    %p = transform.structured.split %op after %ns {dimension = 1, multiway} : !transform.any_op, !transform.param<i64>
    transform.yield
  }
}

// -----

// CHECK-LABEL: @nothing_is_left_over(
// CHECK-NEXT: linalg.matmul
func.func @nothing_is_left_over(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.split %op after 9 {dimension = 0} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @blocks(
// CHECK-COUNT-2: tensor.expand_shape
// CHECK: tensor<3x5x2xi32>
// CHECK-COUNT-2: linalg.generic
func.func @blocks(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %p:4 = transform.structured.split_reduction %op {split_factor = 2, insert_split_dimension = 2} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @taking_turns(
// CHECK: into tensor<2x2x3xf32>
// CHECK: bufferization.alloc_tensor() : tensor<3x2xf32>
// CHECK: arith.constant -3.40282347E+38
func.func @taking_turns(%a: tensor<2x6xf32>, %o: tensor<2xf32>) -> tensor<2xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} ins(%a : tensor<2x6xf32>) outs(%o : tensor<2xf32>) {
  ^bb0(%e0: f32, %e1: f32):
    %y = arith.maximumf %e0, %e1 fastmath<ninf> : f32
    linalg.yield %y : f32
  } -> tensor<2xf32>
  return %r : tensor<2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %p:4 = transform.structured.split_reduction %op {split_factor = 3, inner_parallel, use_alloc} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @scaled_indices(
// CHECK-NOT: expand_shape
// CHECK: tensor<3x2xi1>
// CHECK: (d0, d1 * 2 + d2)
func.func @scaled_indices(%a: tensor<2x6xi32>, %o: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} ins(%a : tensor<2x6xi32>) outs(%o : tensor<2xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.muli %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %p:4 = transform.structured.split_reduction %op {split_factor = 2, insert_split_dimension = 1, use_scaling_algorithm} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<2x6xi32>, %o: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} ins(%a : tensor<2x6xi32>) outs(%o : tensor<2xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.subi %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{no known kind}}
    %p:4 = transform.structured.split_reduction %op {split_factor = 2} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<2x6xi32>, %o: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} ins(%a : tensor<2x6xi32>) outs(%o : tensor<2xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.addi %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{divides the static extent}}
    %p:4 = transform.structured.split_reduction %op {split_factor = 4} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @a_tile_of_partial_results(
// CHECK: linalg.fill {{.*}} -> tensor<2x4xi32>
// CHECK-COUNT-2: scf.for
// CHECK: linalg.reduce
func.func @a_tile_of_partial_results(%a: tensor<2x6xi32>, %o: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} ins(%a : tensor<2x6xi32>) outs(%o : tensor<2xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.minsi %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %p:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [1, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @threads_that_loop(
// CHECK: scf.forall {{.*}} in (4)
// CHECK: scf.for 
// CHECK: linalg.reduce
func.func @threads_that_loop(%a: tensor<2x6xi32>, %o: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} ins(%a : tensor<2x6xi32>) outs(%o : tensor<2xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.addi %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %p:4 = transform.structured.tile_reduction_using_forall %op by num_threads = [0, 4] tile_sizes = [0, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @threads_by_size(
// CHECK: linalg.fill {{.*}} -> tensor<2x2xi32>
// CHECK: step (4)
func.func @threads_by_size(%a: tensor<2x6xi32>, %o: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} ins(%a : tensor<2x6xi32>) outs(%o : tensor<2xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.addi %e0, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %p:4 = transform.structured.tile_reduction_using_forall %op reduction_dims = [1] by tile_sizes = [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @dynamic_extents_become_loops(
// CHECK: scf.for
// CHECK: -> tensor<1x2xi32>
func.func @dynamic_extents_become_loops(%a: tensor<?x2xi32>) -> tensor<?x2xi32> {
  %r = linalg.add ins(%a, %a : tensor<?x2xi32>, tensor<?x2xi32>) outs(%a : tensor<?x2xi32>) -> tensor<?x2xi32>
  return %r : tensor<?x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.structured.scalarize %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @sizes_from_parameters_and_ops(
// CHECK-COUNT-2: scf.for 
// CHECK: scf.forall {{.*}} in (2, 2)
func.func @sizes_from_parameters_and_ops(%a: tensor<3x4xi32>, %b: tensor<4x5xi32>, %o: tensor<3x5xi32>) -> tensor<3x5xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k = arith.maxsi %c1, %c2 : index
  %r = linalg.matmul ins(%a, %b : tensor<3x4xi32>, tensor<4x5xi32>) outs(%o : tensor<3x5xi32>) -> tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.param.constant 2 -> !transform.param<i64>
    %k = transform.structured.match ops{["arith.maxsi"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %l:2 = transform.structured.tile_using_for %op tile_sizes [%n, %k] : (!transform.any_op, !transform.param<i64>, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %ns = transform.merge_handles %n, %n : !transform.param<i64>
    %u, %g = transform.structured.tile_using_forall %t num_threads *(%ns) : (!transform.any_op, !transform.param<i64>) -> (!transform.any_op, !transform.any_op)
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
    // expected-error @below {{scalable sizes}}
    %t, %l = transform.structured.tile_using_for %op tile_sizes [[2]] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
