// RUN: --plan-memory --check-by-running

// The third buffer takes the place of the first, so two buffers' worth is enough.
// CHECK: memref.alloc() {alignment = 64 : i64} : memref<256xi8>
// CHECK-NOT: memref.alloc
// CHECK: memref.dealloc %alloc
// CHECK-NEXT: return
func.func @stages(%io: memref<32xf32>) {
  %a = memref.alloc() : memref<32xf32>
  memref.copy %io, %a : memref<32xf32> to memref<32xf32>
  %b = memref.alloc() : memref<32xf32>
  linalg.negf ins(%a : memref<32xf32>) outs(%b : memref<32xf32>)
  memref.dealloc %a : memref<32xf32>
  %c = memref.alloc() : memref<32xf32>
  linalg.square ins(%b : memref<32xf32>) outs(%c : memref<32xf32>)
  memref.dealloc %b : memref<32xf32>
  memref.copy %c, %io : memref<32xf32> to memref<32xf32>
  memref.dealloc %c : memref<32xf32>
  return
}
