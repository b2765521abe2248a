// RUN: --affine-loop-coalescing --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @narrow_counters_that_fit(
// CHECK: arith.constant 12 : i8
// CHECK: scf.for
// CHECK-NOT: scf.for
func.func @narrow_counters_that_fit() -> i8 {
  %z = arith.constant 0 : i8
  %k = arith.constant 1 : i8
  %p = arith.constant 3 : i8
  %q = arith.constant 5 : i8
  %r = scf.for %i = %z to %p step %k iter_args(%u = %k) -> i8 : i8 {
    %w = scf.for %j = %k to %q step %k iter_args(%v = %u) -> i8 : i8 {
      %d = arith.subi %i, %v : i8
      %e = arith.muli %d, %j : i8
      scf.yield %e : i8
    }
    scf.yield %w : i8
  }
  return %r : i8
}

// CHECK-LABEL: @narrow_counters_that_would_overflow(
// CHECK-COUNT-2: scf.for
func.func @narrow_counters_that_would_overflow() -> i8 {
  %z = arith.constant 0 : i8
  %k = arith.constant 1 : i8
  %p = arith.constant 20 : i8
  %q = arith.constant 21 : i8
  %r = scf.for %i = %z to %p step %k iter_args(%u = %k) -> i8 : i8 {
    %w = scf.for %j = %k to %q step %k iter_args(%v = %u) -> i8 : i8 {
      %d = arith.subi %i, %v : i8
      %e = arith.muli %d, %j : i8
      scf.yield %e : i8
    }
    scf.yield %w : i8
  }
  return %r : i8
}

// CHECK-LABEL: @a_single_trip_needs_no_digit(
// CHECK: scf.for
// CHECK-NOT: delinearize
func.func @a_single_trip_needs_no_digit() -> index {
  %z = arith.constant 0 : index
  %k = arith.constant 1 : index
  %p = arith.constant 1 : index
  %q = arith.constant 5 : index
  %r = scf.for %i = %z to %p step %k iter_args(%u = %k) -> index : index {
    %w = scf.for %j = %k to %q step %k iter_args(%v = %u) -> index : index {
      %d = arith.subi %i, %v : index
      %e = arith.muli %d, %j : index
      scf.yield %e : index
    }
    scf.yield %w : index
  }
  return %r : index
}
