// RUN: --affine-loop-unroll-jam=unroll-jam-factor=2 --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @the_product_keeps_its_order(
// CHECK: 0 to 4 step 2
// CHECK: -> (f32, f32)
// CHECK-COUNT-2: arith.mulf
// CHECK: affine.for
func.func @the_product_keeps_its_order(%m: memref<5x3xf32>, %x: f32) -> f32 {
  %r = affine.for %i = 0 to 5 iter_args(%all = %x) -> f32 {
    %row = affine.for %j = 0 to 3 iter_args(%sum = %x) -> f32 {
      %e = affine.load %m[%i, %j] : memref<5x3xf32>
      %n = arith.addf %sum, %e : f32
      affine.yield %n : f32
    }
    %p = arith.mulf %all, %row : f32
    affine.yield %p : f32
  }
  return %r : f32
}

// CHECK-LABEL: @an_inner_loop_continues_the_sum(
// CHECK-NOT: step 2
func.func @an_inner_loop_continues_the_sum(%m: memref<4x3xf32>, %x: f32) -> f32 {
  %r = affine.for %i = 0 to 4 iter_args(%all = %x) -> f32 {
    %row = affine.for %j = 0 to 3 iter_args(%sum = %all) -> f32 {
      %e = affine.load %m[%i, %j] : memref<4x3xf32>
      %n = arith.addf %sum, %e : f32
      affine.yield %n : f32
    }
    affine.yield %row : f32
  }
  return %r : f32
}

// CHECK-LABEL: @updated_before_the_inner_loop(
// CHECK: step 2
// CHECK-COUNT-2: arith.xori
// CHECK-COUNT-2: affine.store
func.func @updated_before_the_inner_loop(%m: memref<4x3xindex>, %n: index) -> (index, index) {
  %r, %s = affine.for %i = 0 to 4 iter_args(%all = %n, %last = %n) -> (index, index) {
    %next = arith.xori %all, %i : index
    affine.for %j = 0 to 3 {
      %e = arith.subi %next, %last : index
      affine.store %e, %m[%i, %j] : memref<4x3xindex>
    }
    affine.yield %next, %i : index, index
  }
  return %r, %s : index, index
}
