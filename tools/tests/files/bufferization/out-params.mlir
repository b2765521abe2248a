// RUN: --buffer-results-to-out-params=modify-public-functions --split-input-file

// A leak in a function that cannot run does not show that deallocation is still to come.
func.func private @never_called() {
  %lost = memref.alloc() : memref<i32>
  return
}

// CHECK-LABEL: @entry(
// CHECK: memref.copy %[[OWN:.*]], %arg0
// CHECK-NEXT: memref.dealloc %[[OWN]]
func.func @entry() -> memref<i32> {
  %own = memref.alloc() : memref<i32>
  return %own : memref<i32>
}

// -----

// CHECK-LABEL: @callee(
// CHECK: memref.copy %[[OWN:.*]], %arg0
// CHECK-NEXT: memref.dealloc %[[OWN]]
func.func private @callee() -> memref<i32> {
  %own = memref.alloc() : memref<i32>
  return %own : memref<i32>
}

func.func @frees_the_result_but_not_another() {
  %lost = memref.alloc() : memref<i32>
  %result = call @callee() : () -> memref<i32>
  memref.dealloc %result : memref<i32>
  return
}
