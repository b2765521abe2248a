// RUN: --affine-loop-unroll-jam=unroll-jam-factor=2 --check-by-running

// CHECK-LABEL: @row_sums
// CHECK: affine.for %{{.*}} = 0 to 4 step 2
// CHECK: :2 = affine.for
func.func @row_sums(%m: memref<5x4xi32>, %x: i32) {
  affine.for %i = 0 to 5 {
    %sum = affine.for %j = 0 to 4 iter_args(%so_far = %x) -> i32 {
      %y = affine.load %m[%i, %j] : memref<5x4xi32>
      %next = arith.addi %so_far, %y : i32
      affine.yield %next : i32
    }
    affine.store %sum, %m[%i, 0] : memref<5x4xi32>
  }
  return
}

// CHECK-LABEL: @needs_the_next_column_of_the_row_above
// CHECK-NOT: step 2
func.func @needs_the_next_column_of_the_row_above(%m: memref<5x5xi32>) {
  affine.for %i = 1 to 5 {
    affine.for %j = 0 to 4 {
      %y = affine.load %m[%i - 1, %j + 1] : memref<5x5xi32>
      affine.store %y, %m[%i, %j] : memref<5x5xi32>
    }
  }
  return
}
