// RUN: --inline --check-by-running --mlir-print-local-scope

func.func private @element(%m: memref<8xi32>, %i: index) -> i32 {
  %c1 = arith.constant 1 : index
  %j = affine.apply affine_map<(i) -> (i + 1)>(%i)
  %r = affine.load %m[%j + %c1] : memref<8xi32>
  return %r : i32
}

func.func private @prefix(%m: memref<8xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @a_symbol_stays_one_inside_a_loop(
// CHECK-NOT: call
// CHECK: affine.load
func.func @a_symbol_stays_one_inside_a_loop(%m: memref<8xi32>) {
  %c4 = arith.constant 4 : index
  %k = affine.load %m[0] : memref<8xi32>
  %l = arith.index_cast %k : i32 to index
  %n = arith.remui %l, %c4 : index
  affine.for %i = 0 to 4 {
    %e = func.call @element(%m, %n) : (memref<8xi32>, index) -> i32
    affine.store %e, %m[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @a_dimension_cannot_become_a_symbol(
// CHECK: call @prefix
func.func @a_dimension_cannot_become_a_symbol(%m: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    func.call @prefix(%m, %i, %x) : (memref<8xi32>, index, i32) -> ()
  }
  return
}
