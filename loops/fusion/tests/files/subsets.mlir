// RUN: --fold-tensor-subset-ops --linalg-inline-scalar-operands --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @read_from_a_slice(
// CHECK: vector.transfer_read %arg0[%c2, %c4]
func.func @read_from_a_slice(%t: tensor<4x8xi32>, %x: i32) -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %p = tensor.extract_slice %t[2, 3] [1, 4] [1, 1] : tensor<4x8xi32> to tensor<4xi32>
  %r = vector.transfer_read %p[%c1], %x {in_bounds = [true]} : tensor<4xi32>, vector<2xi32>
  return %r : vector<2xi32>
}

// CHECK-LABEL: @write_that_is_inserted(
// CHECK: vector.transfer_write %arg1, %arg0[%c2, %c3]
func.func @write_that_is_inserted(%t: tensor<4x8xi32>, %a: vector<4xi32>) -> tensor<4x8xi32> {
  %c0 = arith.constant 0 : index
  %e = tensor.empty() : tensor<4xi32>
  %p = vector.transfer_write %a, %e[%c0] {in_bounds = [true]} : vector<4xi32>, tensor<4xi32>
  %r = tensor.insert_slice %p into %t[2, 3] [1, 4] [1, 1] : tensor<4xi32> into tensor<4x8xi32>
  return %r : tensor<4x8xi32>
}

// CHECK-LABEL: @insertion_that_covers_its_destination(
// CHECK-NEXT: tensor.insert_slice %arg1 into %arg0[2, 3]
func.func @insertion_that_covers_its_destination(%t: tensor<4x8xi32>, %a: tensor<4xi32>, %b: tensor<1x4xi32>) -> tensor<4x8xi32> {
  %p = tensor.insert_slice %a into %b[0, 0] [1, 4] [1, 1] : tensor<4xi32> into tensor<1x4xi32>
  %r = tensor.insert_slice %p into %t[2, 3] [1, 4] [1, 1] : tensor<1x4xi32> into tensor<4x8xi32>
  return %r : tensor<4x8xi32>
}

// CHECK-LABEL: @one_element_of_an_operand(
// CHECK: tensor.extract %arg0[%c2]
func.func @one_element_of_an_operand(%a: tensor<3xi32>, %o: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (2)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} ins(%a : tensor<3xi32>) outs(%o : tensor<4xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.subi %e1, %e0 : i32
    linalg.yield %y : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}
