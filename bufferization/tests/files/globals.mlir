// RUN: --tensors-to-buffers --check-by-running

// CHECK: memref.global "private" @state : memref<2xi32> = dense<[1, 2]>
ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>

// CHECK-LABEL: @read_at_once
// CHECK-NOT: memref.copy
// CHECK: return
func.func @read_at_once() -> i32 {
  %first = arith.constant 0 : index
  %old = ml_program.global_load @state : tensor<2xi32>
  %x = tensor.extract %old[%first] : tensor<2xi32>
  return %x : i32
}

// The store comes between the load and its use, so the load is a copy.
// CHECK-LABEL: @read_after_a_store
// CHECK: memref.copy %{{.*}}, %alloc
// CHECK: memref.copy %arg0
// CHECK: memref.load %alloc
func.func @read_after_a_store(%new: tensor<2xi32>) -> i32 {
  %first = arith.constant 0 : index
  %old = ml_program.global_load @state : tensor<2xi32>
  ml_program.global_store @state = %new : tensor<2xi32>
  %x = tensor.extract %old[%first] : tensor<2xi32>
  return %x : i32
}
