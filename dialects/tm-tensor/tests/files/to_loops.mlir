// RUN: --tm-tensor-to-loops

// CHECK-LABEL: @running_sum
// CHECK-NOT: tm_tensor
// CHECK: scf.for
// CHECK: arith.addi
// CHECK-NOT: tm_tensor
func.func @running_sum(%in: memref<8xi32>, %out: memref<8xi32>, %last: memref<i32>) {
  tm_tensor.scan dimension(0) inclusive(true) ins(%in : memref<8xi32>) outs(%out, %last : memref<8xi32>, memref<i32>) {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tm_tensor.yield %sum : i32
  }
  return
}
