// RUN: --transform-interpreter --verify-diagnostics --check-by-running --mlir-print-local-scope --split-input-file

// CHECK-LABEL: @pad_into_a_buffer(
// CHECK: memref.alloc
// CHECK: linalg.fill
// CHECK: memref.subview
// CHECK: linalg.copy
// CHECK: bufferization.to_tensor
func.func @pad_into_a_buffer(%a: tensor<?xi32>, %x: i32) -> tensor<?xi32> {
  %r = tensor.pad %a low[1] high[2] {
  ^bb0(%i0: index):
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %b, %new = transform.structured.bufferize_to_allocation %op {memcpy_op = "linalg.copy"} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @insertion_becomes_a_store(
// CHECK: memref.alloc() : memref<3xi32, 2>
// CHECK: memref.copy
// CHECK: memref.store
// CHECK: memref.dealloc
func.func @insertion_becomes_a_store(%a: tensor<3xi32>, %x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %p = tensor.insert %x into %a[%c1] : tensor<3xi32>
  %r = tensor.extract %p[%c2] : tensor<3xi32>
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.insert"]} in %root : (!transform.any_op) -> !transform.any_op
    %b, %new = transform.structured.bufferize_to_allocation %op {memcpy_op = "memref.copy", memory_space = 2, emit_dealloc} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @masked_write(
// CHECK: memref.alloca
// CHECK: materialize_in_destination
// CHECK: vector.transfer_write {{.*}} memref<3xi32>
func.func @masked_write(%a: tensor<3xi32>, %v: vector<2xi32>, %k: vector<2xi1>) -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %p = vector.mask %k { vector.transfer_write %v, %a[%c1] : vector<2xi32>, tensor<3xi32> } : vector<2xi1> -> tensor<3xi32>
  %r = tensor.extract %p[%c2] : tensor<3xi32>
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["vector.mask"]} in %root : (!transform.any_op) -> !transform.any_op
    %b, %new = transform.structured.bufferize_to_allocation %op {alloc_op = "memref.alloca"} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @start_of_a_loop(
// CHECK: memref.alloc
// CHECK: bufferization.to_tensor
// CHECK: scf.for
func.func @start_of_a_loop(%a: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %a) -> tensor<4xi32> {
    %p = tensor.insert %x into %t[%i] : tensor<4xi32>
    scf.yield %p : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %b, %new = transform.structured.bufferize_to_allocation %op {bufferize_destination_only} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @new_tensor(
// CHECK: memref.alloc
// CHECK: materialize_in_destination
func.func @new_tensor(%a: tensor<4xi32>) -> tensor<4xi32> {
  %r = bufferization.alloc_tensor() copy(%a) : tensor<4xi32>
  return %r : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["bufferization.alloc_tensor"]} in %root : (!transform.any_op) -> !transform.any_op
    %b, %new = transform.structured.bufferize_to_allocation %op  : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) -> tensor<1xi32> {
  %r = tensor.from_elements %x : tensor<1xi32>
  return %r : tensor<1xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.from_elements"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{has no destination}}
    %b, %new = transform.structured.bufferize_to_allocation %op  : !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{needs 'alloc_op' to be one of}}
    %b, %new = transform.structured.bufferize_to_allocation %op {alloc_op = "malloc"} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @an_unread_init_holds_the_input(
// CHECK: linalg.fill {{.*}} outs(%arg0
// CHECK: arith.muli %out, %out
func.func @an_unread_init_holds_the_input(%o: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %e = tensor.empty() : tensor<4xi32>
  %f = linalg.fill ins(%x : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} ins(%f : tensor<4xi32>) outs(%o : tensor<4xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.muli %e0, %e0 : i32
    linalg.yield %y : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.eliminate_empty_tensors %f : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @copies_take_turns(
// CHECK: memref.alloc() : memref<3x2xi32>
// CHECK: mod 3
// CHECK: memref.dealloc {{.*}} memref<3x2xi32>
func.func @copies_take_turns(%m: memref<4x2xi32>, %a: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %b = memref.alloc() : memref<2xi32>
  scf.for %i = %c0 to %c4 step %c1 {
    memref.copy %a, %b : memref<2xi32> to memref<2xi32>
    %v = memref.subview %b[1] [1] [1] : memref<2xi32> to memref<1xi32, strided<[1], offset: 1>>
    %e = memref.load %v[%c0] : memref<1xi32, strided<[1], offset: 1>>
    memref.store %e, %m[%i, %c0] : memref<4x2xi32>
  }
  memref.dealloc %b : memref<2xi32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloc">
    %n = transform.memref.multibuffer %op {factor = 3} : (!transform.op<"memref.alloc">) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  // expected-error @below {{may carry values}}
  %b = memref.alloc() : memref<4xi32>
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %b[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.op<"memref.alloc">
    %n = transform.memref.multibuffer %op {factor = 2} : (!transform.op<"memref.alloc">) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @scratch_of_one_size(
// CHECK: memref.alloca() : memref<4xi32>
// CHECK: memref.subview
func.func @scratch_of_one_size(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %n = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %b = memref.alloca(%n) : memref<?xi32>
    memref.store %x, %b[%i] : memref<?xi32>
    %e = memref.load %b[%i] : memref<?xi32>
    memref.store %e, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.memref.make_loop_independent %op {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @pad_of_one_size(
// CHECK: low[3] high[3]
// CHECK: tensor.extract_slice
func.func @pad_of_one_size(%m: memref<4xi32>, %a: tensor<2xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %p = tensor.pad %a low[%i] high[%i] {
    ^bb0(%i0: index):
      tensor.yield %x : i32
    } : tensor<2xi32> to tensor<?xi32>
    %e = tensor.extract %p[%c1] : tensor<?xi32>
    memref.store %e, %m[%i] : memref<4xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.tensor.make_loop_independent %op {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @empty_of_one_size(
// CHECK: tensor.empty() : tensor<3xi32>
func.func @empty_of_one_size(%m: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %p = tensor.empty(%i) : tensor<?xi32>
    %e = tensor.dim %p, %c0 : tensor<?xi32>
    memref.store %e, %m[%i] : memref<4xindex>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.tensor.make_loop_independent %op {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %p = tensor.empty(%i) : tensor<?xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{is not in 2 loops}}
    %n = transform.tensor.make_loop_independent %op {num_loops = 2} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @forwarded_and_dead(
// CHECK-NOT: memref.alloc
// CHECK: return %arg0
func.func @forwarded_and_dead(%a: vector<2xi32>, %b: vector<2xi32>, %x: i32) -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<4xi32>
  vector.transfer_write %b, %m[%c1] {in_bounds = [true]} : vector<2xi32>, memref<4xi32>
  vector.transfer_write %a, %m[%c1] {in_bounds = [true]} : vector<2xi32>, memref<4xi32>
  %r = vector.transfer_read %m[%c1], %x {in_bounds = [true]} : memref<4xi32>, vector<2xi32>
  memref.dealloc %m : memref<4xi32>
  return %r : vector<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.memref.erase_dead_alloc_and_stores %f : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

// CHECK-LABEL: @small_buffers_move_to_the_stack(
// CHECK: memref.alloca() : memref<2xi32>
// CHECK: memref.alloc() : memref<64xi32>
func.func @small_buffers_move_to_the_stack(%x: i32) {
  %c0 = arith.constant 0 : index
  %s = memref.alloc() : memref<2xi32>
  %l = memref.alloc() : memref<64xi32>
  memref.store %x, %s[%c0] : memref<2xi32>
  memref.store %x, %l[%c0] : memref<64xi32>
  memref.dealloc %s : memref<2xi32>
  memref.dealloc %l : memref<64xi32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.memref.alloc_to_alloca size_limit(16)
      transform.apply_patterns.memref.fold_memref_alias_ops
      transform.apply_patterns.memref.expand_strided_metadata
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @bufferized(
// CHECK-NOT: memref.copy
// CHECK: linalg.copy
// CHECK: memref.store
func.func @bufferized(%a: tensor<4xi32>, %x: i32) -> (tensor<4xi32>, tensor<4xi32>) {
  %c1 = arith.constant 1 : index
  %r = tensor.insert %x into %a[%c1] : tensor<4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %s = linalg.copy ins(%a : tensor<4xi32>) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  return %r, %s : tensor<4xi32>, tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.op<"tensor.empty">
    %al = transform.bufferization.empty_tensor_to_alloc_tensor %op : (!transform.op<"tensor.empty">) -> !transform.op<"bufferization.alloc_tensor">
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.bufferization.eliminate_empty_tensors %f : !transform.any_op
    %g = transform.bufferization.one_shot_bufferize %f {memcpy_op = "linalg.copy"} : (!transform.any_op) -> !transform.any_op
    transform.bufferization.buffer_loop_hoisting %g : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @only_analysed(
// CHECK: __inplace_operands_attr__ = ["none", "false", "none"]
func.func @only_analysed(%a: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %c1 = arith.constant 1 : index
  %r = tensor.insert %x into %a[%c1] : tensor<4xi32>
  return %r : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %g = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %f {test_analysis_only = true} : (!transform.any_op) -> !transform.any_op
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
    // expected-error @below {{needs a module or a function}}
    %g = transform.bufferization.one_shot_bufferize %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
