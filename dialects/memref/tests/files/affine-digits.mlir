// RUN: --canonicalize --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @constant_digits(
// CHECK: return %c1, %c2, %c3
func.func @constant_digits() -> (index, index, index) {
  %c23 = arith.constant 23 : index
  %d:3 = affine.delinearize_index %c23 into (2, 3, 4) : index, index, index
  return %d#0, %d#1, %d#2 : index, index, index
}

// CHECK-LABEL: @constant_in_a_basis(
// CHECK: affine.delinearize_index %arg0 into (5)
func.func @constant_in_a_basis(%x: index) -> index {
  %c5 = arith.constant 5 : index
  %d:2 = affine.delinearize_index %x into (%c5) : index, index
  return %d#1 : index
}

// CHECK-LABEL: @digits_of_size_one(
// CHECK: into (4, 3)
// CHECK: return %0#1, %c0, %0#2
func.func @digits_of_size_one(%x: index) -> (index, index, index) {
  %d:4 = affine.delinearize_index %x into (4, 1, 3) : index, index, index, index
  return %d#1, %d#2, %d#3 : index, index, index
}

// CHECK-LABEL: @only_digits_of_size_one(
// CHECK: return %c0
func.func @only_digits_of_size_one() -> index {
  %c0 = arith.constant 0 : index
  %r = affine.linearize_index disjoint [%c0, %c0] by (1, 1) : index
  return %r : index
}

// CHECK-LABEL: @last_digit_split_further(
// CHECK-NOT: affine.linearize_index
// CHECK: into (2, 3)
func.func @last_digit_split_further(%x: index, %y: index) -> (index, index, index) {
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %a = arith.remui %x, %c5 : index
  %b = arith.remui %y, %c6 : index
  %p = affine.linearize_index disjoint [%a, %b] by (5, 6) : index
  %d:3 = affine.delinearize_index %p into (5, 2, 3) : index, index, index
  return %d#0, %d#1, %d#2 : index, index, index
}

// CHECK-LABEL: @all_digits_joined_again(
// CHECK-NEXT: return %arg0
func.func @all_digits_joined_again(%x: index) -> index {
  %d:2 = affine.delinearize_index %x into (4) : index, index
  %r = affine.linearize_index [%d#0, %d#1] by (4) : index
  return %r : index
}

// CHECK-LABEL: @some_digits_joined_again(
// CHECK: into (12)
// CHECK: by (12)
func.func @some_digits_joined_again(%x: index, %y: index) -> (index, index) {
  %d:3 = affine.delinearize_index %x into (3, 4) : index, index, index
  %r = affine.linearize_index [%y, %d#1, %d#2] by (3, 4) : index
  return %r, %d#0 : index, index
}

// CHECK-LABEL: @all_digits_behind_another(
// CHECK-NOT: affine.delinearize_index
// CHECK: by (12)
func.func @all_digits_behind_another(%x: index, %y: index) -> index {
  %c12 = arith.constant 12 : index
  %a = arith.remui %x, %c12 : index
  %d:2 = affine.delinearize_index %a into (3, 4) : index, index
  %r = affine.linearize_index [%y, %d#0, %d#1] by (3, 4) : index
  return %r : index
}

// CHECK-LABEL: @leading_zero(
// CHECK: affine.linearize_index [%arg0, %arg1]
func.func @leading_zero(%x: index, %y: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.linearize_index [%c0, %x, %y] by (3, 4) : index
  return %r : index
}

// CHECK-LABEL: @loop_that_only_hands_on(
// CHECK-NEXT: return %arg0, %arg1
func.func @loop_that_only_hands_on(%x: index, %y: index) -> (index, index) {
  %r, %s = affine.for %i = 0 to 4 iter_args(%p = %x, %q = %x) -> (index, index) {
    affine.yield %p, %y : index, index
  }
  return %r, %s : index, index
}

// CHECK-LABEL: @empty_else(
// CHECK: affine.if
// CHECK-NOT: else
func.func @empty_else(%n: index, %m: memref<4xi32>, %x: i32) {
  affine.if affine_set<()[n] : (n - 1 >= 0)>()[%n] {
    affine.store %x, %m[0] : memref<4xi32>
  } else {
  }
  return
}

// CHECK-LABEL: @constant_bound_of_a_parallel_loop(
// CHECK: affine.parallel (%arg2) = (0) to (4)
func.func @constant_bound_of_a_parallel_loop(%m: memref<4xi32>, %x: i32) {
  %c4 = arith.constant 4 : index
  affine.parallel (%i) = (0) to (symbol(%c4)) {
    affine.store %x, %m[%i] : memref<4xi32>
  }
  return
}
