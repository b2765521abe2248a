// RUN: --loop-invariant-code-motion --loop-invariant-subset-hoisting --cse --control-flow-sink --canonicalize --check-by-running

// Each loop may run no iteration, and holds an op that is undefined for some operands.

// CHECK-LABEL: @divisor_that_may_wrap
// CHECK: scf.for
// CHECK: arith.divui
func.func @divisor_that_may_wrap(%a: i8, %b: i8, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  %next = arith.addi %b, %one overflow<nuw> : i8
  scf.for %i = %c0 to %n step %c1 {
    %q = arith.divui %a, %next : i8
    vector.print %q : i8
  }
  return
}

// CHECK-LABEL: @basis_that_may_be_zero
// CHECK: scf.for
// CHECK: affine.delinearize_index
func.func @basis_that_may_be_zero(%k: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %at:2 = affine.delinearize_index %k into (%n) : index, index
    vector.print %at#1 : index
  }
  return
}

// CHECK-LABEL: @size_that_may_be_negative
// CHECK: scf.for
// CHECK: tensor.splat
func.func @size_that_may_be_negative(%x: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %t = tensor.splat %x[%n] : tensor<?xi32>
    func.call @look(%t) : (tensor<?xi32>) -> ()
  }
  return
}
func.func private @look(tensor<?xi32>)

// CHECK-LABEL: @slice_that_may_not_fit
// CHECK: scf.for
// CHECK: tensor.extract_slice
func.func @slice_that_may_not_fit(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %size = tensor.dim %t, %c0 : tensor<?xi32>
  %r = scf.for %i = %c5 to %size step %c5 iter_args(%a = %t) -> tensor<?xi32> {
    %head = tensor.extract_slice %a[0] [5] [1] : tensor<?xi32> to tensor<5xi32>
    %new = arith.muli %head, %head : tensor<5xi32>
    %b = tensor.insert_slice %new into %a[0] [5] [1] : tensor<5xi32> into tensor<?xi32>
    scf.yield %b : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

// An index means something else in each body.
// CHECK-LABEL: @nested_indices
// CHECK-COUNT-2: linalg.index 0
func.func @nested_indices(%t: tensor<3xindex>, %u: tensor<2xindex>, %j: index) -> tensor<3xindex> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%t : tensor<3xindex>) {
  ^bb0(%old: index):
    %outer = linalg.index 0 : index
    %s = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%u : tensor<2xindex>) {
    ^bb0(%unused: index):
      %inner = linalg.index 0 : index
      %d = arith.subi %outer, %inner : index
      linalg.yield %d : index
    } -> tensor<2xindex>
    %x = tensor.extract %s[%j] : tensor<2xindex>
    linalg.yield %x : index
  } -> tensor<3xindex>
  return %r : tensor<3xindex>
}

// A reshape reads its shape.
// CHECK-LABEL: @shape_that_changes
// CHECK-COUNT-2: memref.reshape
func.func @shape_that_changes(%m: memref<6xi32>) -> (memref<?x?xi32>, memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %shape = memref.alloca() : memref<2xindex>
  memref.store %c2, %shape[%c0] : memref<2xindex>
  memref.store %c3, %shape[%c1] : memref<2xindex>
  %a = memref.reshape %m(%shape) : (memref<6xi32>, memref<2xindex>) -> memref<?x?xi32>
  memref.store %c3, %shape[%c0] : memref<2xindex>
  memref.store %c2, %shape[%c1] : memref<2xindex>
  %b = memref.reshape %m(%shape) : (memref<6xi32>, memref<2xindex>) -> memref<?x?xi32>
  return %a, %b : memref<?x?xi32>, memref<?x?xi32>
}

// A cast behind an assertion says nothing before it.
// CHECK-LABEL: @size_behind_an_assertion
// CHECK: linalg.abs
// CHECK-SAME: -> tensor<?xf32>
func.func @size_behind_an_assertion(%t: tensor<?xf32>, %is_three: i1) -> tensor<3xf32> {
  %a = linalg.abs ins(%t : tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  cf.assert %is_three, "another size"
  %three = tensor.cast %a : tensor<?xf32> to tensor<3xf32>
  return %three : tensor<3xf32>
}
