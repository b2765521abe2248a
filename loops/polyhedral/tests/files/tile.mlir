// RUN: --affine-loop-tile=tile-size=4 --check-by-running --mlir-print-local-scope --allow-unregistered-dialect

// CHECK: func.func @forward
// CHECK-NEXT: = 1 to 7 step 4
// CHECK-NEXT: = 0 to 8 step 4
// CHECK-NEXT: to min affine_map<(d0) -> (d0 + 4, 7)>
func.func @forward(%m: memref<8x8xi32>) {
  affine.for %i = 1 to 7 {
    affine.for %j = 0 to 8 {
      %x = affine.load %m[%i - 1, %j] : memref<8x8xi32>
      affine.store %x, %m[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

// Along the inner loop, this dependence goes backwards for some iterations and forwards for others.
// CHECK: func.func @mirrored
// CHECK-NOT: step 4
func.func @mirrored(%m: memref<8x8xi32>) {
  affine.for %i = 1 to 8 {
    affine.for %j = 0 to 8 {
      %x = affine.load %m[%i - 1, 7 - %j] : memref<8x8xi32>
      affine.store %x, %m[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

// Nothing says that this op does not care about the order.
// CHECK: func.func @unknown_op
// CHECK-NOT: step 4
func.func @unknown_op() {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      "my.plot"(%i, %j) : (index, index) -> ()
    }
  }
  return
}

// A transposition in place depends on the order, so the tiles are only for buffers that are apart.
// CHECK: func.func private @transpose
// CHECK: arith.cmpi ult
// CHECK: affine.if
// CHECK-NEXT: step 4
// CHECK: else
// CHECK-NOT: step 4
func.func private @transpose(%from: memref<8x8xi32>, %to: memref<8x8xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %x = affine.load %from[7 - %j, %i] : memref<8x8xi32>
      affine.store %x, %to[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

// CHECK: func.func @callers
func.func @callers(%a: memref<8x8xi32>, %b: memref<8x8xi32>) {
  call @transpose(%a, %b) : (memref<8x8xi32>, memref<8x8xi32>) -> ()
  call @transpose(%a, %a) : (memref<8x8xi32>, memref<8x8xi32>) -> ()
  return
}

// Two views that start a row apart overlap, though their pointers differ.
func.func @shifted_views(%a: memref<8x8xi32>) {
  %bytes = memref.alloca() : memref<288xi8>
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %low = memref.view %bytes[%c0][] : memref<288xi8> to memref<8x8xi32>
  %high = memref.view %bytes[%c32][] : memref<288xi8> to memref<8x8xi32>
  memref.copy %a, %high : memref<8x8xi32> to memref<8x8xi32>
  memref.copy %a, %low : memref<8x8xi32> to memref<8x8xi32>
  call @transpose(%low, %high) : (memref<8x8xi32>, memref<8x8xi32>) -> ()
  memref.copy %high, %a : memref<8x8xi32> to memref<8x8xi32>
  return
}

// CHECK: func.func @promised_distinct
// CHECK-NEXT: step 4
func.func @promised_distinct(%from: memref<8x8xi32>, %to: memref<8x8xi32> {llvm.noalias}) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %x = affine.load %from[%j, %i] : memref<8x8xi32>
      affine.store %x, %to[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
