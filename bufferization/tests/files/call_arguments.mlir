// RUN: --tensors-to-buffers --split-input-file --check-by-running

// Two results that are views of read-only arguments each get a buffer before they are written.
func.func private @swap(%a: tensor<4xi32>, %b: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  return %b, %a : tensor<4xi32>, tensor<4xi32>
}

// CHECK: func.func @write_both
// CHECK: memref.copy
// CHECK: memref.copy
// CHECK: memref.store
func.func @write_both(%a: tensor<4xi32>, %b: tensor<4xi32>, %x: i32, %i: index) -> (tensor<4xi32>, tensor<4xi32>) {
  %first, %second = call @swap(%a, %b) : (tensor<4xi32>, tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>)
  %p = tensor.insert %x into %first[%i] : tensor<4xi32>
  %q = tensor.insert %x into %second[%i] : tensor<4xi32>
  return %p, %q : tensor<4xi32>, tensor<4xi32>
}

// -----

// A strided argument that the callee never reads is not copied into the callee's layout.
func.func private @ignore(%t: tensor<2xi32>, %x: i32) {
  vector.print %x : i32
  return
}

// CHECK: func.func @pass_slice
// CHECK-NOT: memref.copy
// CHECK: return
func.func @pass_slice(%t: tensor<4xi32>, %x: i32) {
  %odd = tensor.extract_slice %t[1] [2] [2] : tensor<4xi32> to tensor<2xi32>
  call @ignore(%odd, %x) : (tensor<2xi32>, i32) -> ()
  return
}
