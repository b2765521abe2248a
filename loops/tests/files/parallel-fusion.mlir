// RUN: --scf-parallel-loop-fusion --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @each_reads_its_own_element(
// CHECK: scf.parallel
// CHECK-NOT: scf.parallel
// CHECK: scf.reduce({{.*}} : i32, i32)
func.func @each_reads_its_own_element(%m: memref<4xi32>, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %b = memref.alloca() : memref<4xi32>
  %r = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%x) -> i32 {
    %e = memref.load %m[%i] : memref<4xi32>
    memref.store %e, %b[%i] : memref<4xi32>
    scf.reduce(%e : i32) {
    ^bb0(%p: i32, %q: i32):
      %n = arith.addi %p, %q : i32
      scf.reduce.return %n : i32
    }
  }
  %s = scf.parallel (%j) = (%c0) to (%c4) step (%c1) init (%x) -> i32 {
    %e = memref.load %b[%j] : memref<4xi32>
    scf.reduce(%e : i32) {
    ^bb0(%p: i32, %q: i32):
      %n = arith.muli %p, %q : i32
      scf.reduce.return %n : i32
    }
  }
  return %r, %s : i32, i32
}

// CHECK-LABEL: @a_neighbour_may_not_be_ready(
// CHECK-COUNT-2: scf.parallel
func.func @a_neighbour_may_not_be_ready(%m: memref<8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    memref.store %x, %m[%i] : memref<8xi32>
  }
  %b = memref.alloca() : memref<4xi32>
  scf.parallel (%j) = (%c0) to (%c4) step (%c1) {
    %k = arith.addi %j, %c1 : index
    %e = memref.load %m[%k] : memref<8xi32>
    %l = arith.addi %j, %c4 : index
    memref.store %e, %b[%j] : memref<4xi32>
  }
  return
}

// CHECK-LABEL: @equal_arithmetic_in_a_subscript(
// CHECK: scf.parallel
// CHECK-NOT: scf.parallel
func.func @equal_arithmetic_in_a_subscript(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %b = memref.alloca() : memref<4x8xi32>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %k = arith.addi %i, %c1 : index
    memref.store %x, %b[%i, %k] : memref<4x8xi32>
  }
  %r = scf.parallel (%j) = (%c0) to (%c4) step (%c1) init (%x) -> i32 {
    %k = arith.addi %j, %c1 : index
    %e = memref.load %b[%j, %k] : memref<4x8xi32>
    scf.reduce(%e : i32) {
    ^bb0(%p: i32, %q: i32):
      %n = arith.addi %p, %q : i32
      scf.reduce.return %n : i32
    }
  }
  return %r : i32
}
