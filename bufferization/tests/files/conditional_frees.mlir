// RUN: --buffer-deallocation-simplification --bufferization-lower-deallocations --canonicalize --check-by-running

// Two allocations are never one buffer, so nothing is compared.
// CHECK-LABEL: @apart
// CHECK-NOT: extract_aligned_pointer
// CHECK: return %false
func.func @apart(%owned: i1) -> i1 {
  %freed = memref.alloc() : memref<4xf32>
  %kept = memref.alloc() : memref<4xf32>
  %passed = bufferization.dealloc (%freed : memref<4xf32>) if (%owned) retain (%kept : memref<4xf32>)
  memref.dealloc %kept : memref<4xf32>
  return %passed : i1
}

// A view of the buffer is retained, so the buffer stays and the view gets its flag.
// CHECK-LABEL: @retained_view
// CHECK-NOT: scf.if
// CHECK: return %{{.*}}, %arg0
func.func @retained_view(%owned: i1) -> (memref<?xf32>, i1) {
  %buffer = memref.alloc() : memref<4xf32>
  %view = memref.cast %buffer : memref<4xf32> to memref<?xf32>
  %passed = bufferization.dealloc (%buffer : memref<4xf32>) if (%owned) retain (%view : memref<?xf32>)
  return %view, %passed : memref<?xf32>, i1
}

// The select may be either buffer, so its address decides, and no buffer is freed twice.
// CHECK-LABEL: @maybe_the_same
// CHECK: memref.extract_aligned_pointer_as_index
// CHECK-NOT: bufferization.dealloc
func.func @maybe_the_same(%pick: i1) {
  %true = arith.constant true
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %either = arith.select %pick, %a, %b : memref<4xf32>
  bufferization.dealloc (%a, %either, %b : memref<4xf32>, memref<4xf32>, memref<4xf32>) if (%true, %true, %true)
  return
}
