// RUN: --transform-interpreter --verify-diagnostics --check-by-running --mlir-print-local-scope --split-input-file

// CHECK-LABEL: @siblings(
// CHECK: scf.for {{.*}} -> (i32, i32)
// CHECK-NOT: scf.for %
func.func @siblings(%m: memref<4xi32>, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %x) -> i32 {
    %e = memref.load %m[%i] : memref<4xi32>
    %n = arith.addi %t, %e : i32
    scf.yield %n : i32
  }
  %s = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %x) -> i32 {
    %e = memref.load %m[%i] : memref<4xi32>
    %n = arith.muli %t, %e : i32
    scf.yield %n : i32
  }
  return %r, %s : i32, i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %n = transform.loop.fuse_sibling %a into %b : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @sibling_grids(
// CHECK: scf.forall (
// CHECK-NOT: scf.forall (
// CHECK-COUNT-2: tensor.parallel_insert_slice
func.func @sibling_grids(%a: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %r = scf.forall (%i) in (4) shared_outs(%t = %a) -> tensor<4xi32> {
    %p = tensor.extract_slice %a[%i] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %q = arith.addi %p, %p : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %q into %t[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  %s = scf.forall (%i) in (4) shared_outs(%t = %a) -> tensor<4xi32> {
    %p = tensor.extract_slice %a[%i] [1] [1] : tensor<4xi32> to tensor<1xi32>
    %q = arith.muli %p, %p : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %q into %t[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  return %r, %s : tensor<4xi32>, tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %n = transform.loop.fuse_sibling %b into %a : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  // expected-error @below {{depends on the other loop}}
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %x) -> i32 {
    %e = memref.load %m[%i] : memref<4xi32>
    %n = arith.addi %t, %e : i32
    scf.yield %n : i32
  }
  %s = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %r) -> i32 {
    %e = memref.load %m[%i] : memref<4xi32>
    %n = arith.muli %t, %e : i32
    scf.yield %n : i32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %n = transform.loop.fuse_sibling %a into %b : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  // expected-error @below {{same kind, bounds}}
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %x) -> i32 {
    %e = memref.load %m[%i] : memref<4xi32>
    %n = arith.addi %t, %e : i32
    scf.yield %n : i32
  }
  %s = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %x) -> i32 {
    %e = memref.load %m[%i] : memref<4xi32>
    %n = arith.muli %t, %e : i32
    scf.yield %n : i32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %n = transform.loop.fuse_sibling %a into %b : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  // expected-error @below {{order would change}}
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %x) -> i32 {
    %e = memref.load %m[%i] : memref<4xi32>
    %n = arith.addi %t, %e : i32
    scf.yield %n : i32
  }
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %n = transform.loop.fuse_sibling %a into %b : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @jammed_with_a_carried_value(
// CHECK: scf.for
// CHECK: scf.for {{.*}} -> (i32, i32)
// CHECK-NOT: scf.for
// CHECK-COUNT-2: arith.subi
func.func @jammed_with_a_carried_value(%m: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %j = %c0 to %c4 step %c1 iter_args(%all = %x) -> i32 {
    %s = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %x) -> i32 {
      %e = memref.load %m[%i] : memref<4xi32>
      %n = arith.addi %t, %e : i32
      scf.yield %n : i32
    }
    %k = arith.index_cast %j : index to i32
    %p = arith.muli %s, %k : i32
    %q = arith.subi %p, %all : i32
    scf.yield %q : i32
  }
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.loop.unroll_and_jam %b {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %j = %c0 to %c4 step %c1 {
    scf.for %i = %c0 to %c4 step %c1 {
      memref.store %x, %m[%i] : memref<4xi32>
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    // expected-error @below {{would change their order}}
    transform.loop.unroll_and_jam %b {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{does not divide}}
    transform.loop.unroll_and_jam %l {factor = 3} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @affine_jam_and_unroll(
// CHECK-NOT: affine.for
// CHECK-COUNT-4: affine.store
func.func @affine_jam_and_unroll(%m: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      affine.store %x, %m[%i] : memref<4xi32>
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["affine.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.loop.unroll_and_jam %b {factor = 2} : !transform.any_op
    %l = transform.structured.match ops{["affine.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %l {factor = 2} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @affine_nest_as_one_loop(
// CHECK: affine.for {{.*}} = 0 to 4
// CHECK-NOT: affine.for %
func.func @affine_nest_as_one_loop(%m: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      affine.store %x, %m[%i * 2 + %j] : memref<4xi32>
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["affine.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %n = transform.loop.coalesce %b : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @nest_inside_another_loop(
// CHECK-COUNT-2: scf.for
// CHECK: affine.delinearize_index
// CHECK-NOT: scf.for %
func.func @nest_inside_another_loop(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %k = %c0 to %c4 step %c1 {
    memref.store %x, %m[%k] : memref<4xi32>
    scf.for %j = %c0 to %k step %c1 {
      scf.for %i = %c0 to %c4 step %c1 {
        memref.store %x, %m[%i] : memref<4xi32>
      }
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b, %c = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %n = transform.loop.coalesce %c : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{holds no perfect nest}}
    %n = transform.loop.coalesce %l : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @loops_that_run_once(
// CHECK-NOT: .for
// CHECK-COUNT-3: memref.store
func.func @loops_that_run_once(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %c1 step %c1 {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  affine.for %i = 1 to 2 {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  scf.forall (%i) = (2) to (3) step (1) {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %l = transform.structured.match interface{LoopLikeInterface} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.promote_if_one_iteration %l : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @grid_as_loops(
// CHECK: scf.for %
func.func @grid_as_loops(%m: memref<4xi32>, %x: i32) {
  scf.forall (%i) in (4) {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %l = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.loop.forall_to_for %l : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @grid_as_a_parallel_loop(
// CHECK: scf.parallel
func.func @grid_as_a_parallel_loop(%m: memref<4xi32>, %x: i32) {
  scf.forall (%i) in (4) {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %l = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.loop.forall_to_parallel %l : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK: func.func @part(
// CHECK: scf.for
// CHECK: func.func @outlined(
// CHECK: call @part(
func.func @outlined(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %f, %c = transform.loop.outline %l {func_name = "part"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @known_extrema(
// CHECK-NOT: affine.min
// CHECK: affine.max
func.func @known_extrema(%n: index) -> (index, index) {
  %c8 = arith.constant 8 : index
  %k = arith.remui %n, %c8 : index
  %r = affine.min affine_map<(k) -> (k, 10)>(%k)
  %s = affine.max affine_map<(k) -> (k, 3)>(%k)
  return %r, %s : index, index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %k = transform.structured.match ops{["arith.remui"]} in %root : (!transform.any_op) -> !transform.any_op
    %l = transform.structured.match ops{["affine.min"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.affine.simplify_bounded_affine_ops %l with [%k : !transform.any_op] within [0] and [7] : !transform.any_op
    %m = transform.structured.match ops{["affine.max"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.affine.simplify_min_max_affine_ops %m : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.return"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{needs an 'affine.min'}}
    transform.affine.simplify_min_max_affine_ops %f : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @clean_up(
// CHECK: arith.addi
// CHECK-NEXT: arith.xori
// CHECK-NEXT: scf.for
func.func @clean_up(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %p = arith.addi %x, %x : i32
    %q = arith.addi %x, %x : i32
    %d = arith.muli %x, %x : i32
    %s = arith.xori %p, %q : i32
    memref.store %s, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_dce to %f : !transform.any_op
    transform.apply_cse to %f : !transform.any_op
    %l = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_licm to %l : !transform.any_op
    transform.apply_patterns to %l {
      transform.apply_patterns.scf.for_loop_canonicalization
    } {apply_cse} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @pass_with_options(
// CHECK: 0 to 4 step 2
// CHECK-COUNT-2: memref.store
// CHECK: "tile-sizes" = [%{{.*}}, 3 : i64]
func.func @pass_with_options(%m: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.param.constant 2 -> !transform.param<i64>
    %g = transform.apply_registered_pass "affine-loop-tile" with options = {"tile-sizes" = [%n, 3], "separate" = false} to %f : (!transform.any_op, !transform.param<i64>) -> !transform.any_op
    %h = transform.apply_registered_pass "affine-loop-unroll" with options = {"unroll-factor" = %n} to %g : (!transform.any_op, !transform.param<i64>) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{cannot run}}
    %g = transform.apply_registered_pass "no-such-pass" to %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{is set twice}}
    %g = transform.apply_registered_pass "cse" with options = {"a" = 1, "a" = 2} to %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
