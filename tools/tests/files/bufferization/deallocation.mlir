// RUN: --ownership-based-buffer-deallocation --check-by-running

// CHECK: @right_after_the_last_use
// CHECK: memref.copy %alloc, %alloc_0
// CHECK-NEXT: memref.dealloc %alloc :
// CHECK-NEXT: memref.copy %alloc_0, %arg1
// CHECK-NEXT: memref.dealloc %alloc_0
func.func @right_after_the_last_use(%in: memref<4xf32>, %out: memref<4xf32>) {
  %a = memref.alloc() : memref<4xf32>
  memref.copy %in, %a : memref<4xf32> to memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  memref.copy %b, %out : memref<4xf32> to memref<4xf32>
  return
}

// CHECK: @paths_agree
// CHECK: scf.if %arg1 -> (memref<4xf32>) {
// CHECK: memref.dealloc %0
func.func @paths_agree(%out: memref<4xf32>, %c: i1) {
  %r = scf.if %c -> memref<4xf32> {
    %a = memref.alloc() : memref<4xf32>
    scf.yield %a : memref<4xf32>
  } else {
    %b = memref.alloc() : memref<4xf32>
    scf.yield %b : memref<4xf32>
  }
  memref.copy %out, %r : memref<4xf32> to memref<4xf32>
  return
}

// CHECK: @paths_disagree
// CHECK: scf.if %arg1 -> (memref<4xf32>, i1) {
// CHECK: scf.if %0#1 {
// CHECK-NEXT: memref.dealloc %0#0
func.func @paths_disagree(%out: memref<4xf32>, %c: i1) {
  %r = scf.if %c -> memref<4xf32> {
    %a = memref.alloc() : memref<4xf32>
    scf.yield %a : memref<4xf32>
  } else {
    scf.yield %out : memref<4xf32>
  }
  memref.copy %out, %r : memref<4xf32> to memref<4xf32>
  return
}

// CHECK: @escapes_into_memory
// CHECK-NOT: memref.dealloc
func.func @escapes_into_memory(%slot: memref<memref<4xf32>>) {
  %a = memref.alloc() : memref<4xf32>
  memref.store %a, %slot[] : memref<memref<4xf32>>
  return
}
