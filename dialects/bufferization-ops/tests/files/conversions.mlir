// RUN: --canonicalize --check-by-running

// CHECK-LABEL: func.func @constant_size(
// CHECK-NEXT: bufferization.alloc_tensor() : tensor<4xf32>
// CHECK-NEXT: tensor.cast
func.func @constant_size() -> tensor<?xf32> {
  %four = arith.constant 4 : index
  %t = bufferization.alloc_tensor(%four) : tensor<?xf32>
  return %t : tensor<?xf32>
}

// CHECK-LABEL: func.func @sizes(
// CHECK: %[[OF_BUFFER:.*]] = memref.dim %arg1
// CHECK: %[[OF_TENSOR:.*]] = tensor.dim %arg2
// CHECK: %[[OF_COPY:.*]] = tensor.dim %arg2
// CHECK: return %arg0, %[[OF_BUFFER]], %[[OF_TENSOR]], %[[OF_COPY]]
func.func @sizes(%n: index, %m: memref<?xf32>, %t: tensor<?xf32>) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %new = bufferization.alloc_tensor(%n) : tensor<?xf32>
  %a = tensor.dim %new, %c0 : tensor<?xf32>
  %tensor = bufferization.to_tensor %m : memref<?xf32> to tensor<?xf32>
  %b = tensor.dim %tensor, %c0 : tensor<?xf32>
  %buffer = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32>
  %c = memref.dim %buffer, %c0 : memref<?xf32>
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<?xf32>
  %d = tensor.dim %copy, %c0 : tensor<?xf32>
  return %a, %b, %c, %d : index, index, index, index
}

// CHECK-LABEL: func.func @buffer_of_a_cast(
// CHECK-NEXT: bufferization.to_buffer %arg0 read_only : tensor<4xf32> to memref<4xf32>
// CHECK-NEXT: memref.cast
func.func @buffer_of_a_cast(%t: tensor<4xf32>) -> memref<?xf32> {
  %open = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %m = bufferization.to_buffer %open read_only : tensor<?xf32> to memref<?xf32>
  return %m : memref<?xf32>
}

// CHECK-LABEL: func.func @round_trip_that_forgets(
// CHECK-NEXT: memref.cast %arg0
func.func @round_trip_that_forgets(%m: memref<?xf32>) -> memref<?xf32, strided<[?], offset: ?>> {
  %t = bufferization.to_tensor %m : memref<?xf32> to tensor<?xf32>
  %again = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  return %again : memref<?xf32, strided<[?], offset: ?>>
}

// A cast could fail here.
// CHECK-LABEL: func.func @round_trip_that_promises(
// CHECK: %[[NEW:.*]] = memref.alloc(
// CHECK-NEXT: memref.copy %arg0, %[[NEW]]
func.func @round_trip_that_promises(%m: memref<?xf32, strided<[?], offset: ?>>) -> memref<?xf32> {
  %t = bufferization.to_tensor %m : memref<?xf32, strided<[?], offset: ?>> to tensor<?xf32>
  %again = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32>
  return %again : memref<?xf32>
}

// CHECK-LABEL: func.func @clone_of_what_is_then_freed(
// CHECK-NEXT: %[[ONLY:.*]] = memref.alloc
// CHECK-NEXT: memref.store
// CHECK-NEXT: return %[[ONLY]]
func.func @clone_of_what_is_then_freed(%x: f32) -> memref<f32> {
  %m = memref.alloc() : memref<f32>
  memref.store %x, %m[] : memref<f32>
  %copy = bufferization.clone %m : memref<f32> to memref<f32>
  memref.dealloc %m : memref<f32>
  return %copy : memref<f32>
}

// CHECK-LABEL: func.func @nothing_is_owned(
// CHECK-NEXT: %[[NO:.*]] = arith.constant false
// CHECK-NEXT: return %[[NO]]
func.func @nothing_is_owned(%m: memref<f32>, %kept: memref<f32>) -> i1 {
  %no = arith.constant false
  %owns = bufferization.dealloc (%m : memref<f32>) if (%no) retain (%kept : memref<f32>)
  return %owns : i1
}

// CHECK-LABEL: func.func @only_allocated_to_be_freed(
// CHECK-NOT: memref.alloc
func.func @only_allocated_to_be_freed() {
  %yes = arith.constant true
  %m = memref.alloc() : memref<f32>
  bufferization.dealloc (%m : memref<f32>) if (%yes)
  return
}
