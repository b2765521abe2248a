// RUN: --convert-linalg-to-affine-loops --check-by-running

// CHECK: func.func @sum
// CHECK: affine.for %arg2 = 0 to %dim
// CHECK-NEXT: affine.load %arg0[%arg2]
// CHECK-NEXT: affine.load %arg1[]
func.func @sum(%a: memref<?xi32>, %total: memref<i32>) {
  linalg.reduce { arith.addi } ins(%a : memref<?xi32>) outs(%total : memref<i32>) dimensions = [0]
  return
}

// The extent changes from one iteration to the next, so it cannot be a symbol.
// CHECK: func.func @growing
// CHECK: linalg.fill
func.func @growing(%x: i32, %from: index, %to: index, %step: index) {
  scf.for %n = %from to %to step %step {
    %m = memref.alloc(%n) : memref<?xi32>
    linalg.fill ins(%x : i32) outs(%m : memref<?xi32>)
    memref.dealloc %m : memref<?xi32>
  }
  return
}
