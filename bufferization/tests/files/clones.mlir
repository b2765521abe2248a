// RUN: --split-input-file --verify-diagnostics --convert-bufferization-to-memref --check-by-running

// CHECK-LABEL: @dynamic
// CHECK: %[[SIZE:.*]] = memref.dim %arg0
// CHECK: %[[NEW:.*]] = memref.alloc(%[[SIZE]])
// CHECK: memref.copy %arg0, %[[NEW]]
func.func @dynamic(%m: memref<?xf32>) -> memref<?xf32> {
  %clone = bufferization.clone %m : memref<?xf32> to memref<?xf32>
  return %clone : memref<?xf32>
}

// The last element is at 1 + 2 * 2.
// CHECK-LABEL: @strided
// CHECK: memref.alloc() : memref<6xf32>
// CHECK: memref.reinterpret_cast {{.*}} offset: [1], sizes: [3], strides: [2]
func.func @strided(%m: memref<3xf32, strided<[2], offset: 1>>) -> memref<3xf32, strided<[2], offset: 1>> {
  %clone = bufferization.clone %m : memref<3xf32, strided<[2], offset: 1>> to memref<3xf32, strided<[2], offset: 1>>
  return %clone : memref<3xf32, strided<[2], offset: 1>>
}

// CHECK-LABEL: @unranked
// CHECK: memref.rank %arg0
// CHECK: memref.copy %arg0
func.func @unranked(%m: memref<*xf32>) -> memref<*xf32> {
  %clone = bufferization.clone %m : memref<*xf32> to memref<*xf32>
  return %clone : memref<*xf32>
}

// -----

func.func @no_such_allocation(%m: memref<?xf32, strided<[2]>>) -> memref<?xf32, strided<[2]>> {
  // expected-error @+1 {{has a layout that no allocation can give}}
  %clone = bufferization.clone %m : memref<?xf32, strided<[2]>> to memref<?xf32, strided<[2]>>
  return %clone : memref<?xf32, strided<[2]>>
}
