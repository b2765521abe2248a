// RUN: --linalg-fold-unit-extent-dims --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @rows_of_one(
// CHECK: tensor.collapse_shape
// CHECK: iterator_types = ["parallel"]
// CHECK: tensor.expand_shape
func.func @rows_of_one(%a: tensor<1x?x1xi32>, %o: tensor<1x?xi32>) -> tensor<1x?xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]} ins(%a : tensor<1x?x1xi32>) outs(%o : tensor<1x?xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %p = linalg.index 0 : index
    %q = linalg.index 1 : index
    %l = arith.addi %p, %q : index
    %n = arith.index_cast %l : index to i32
    %d = arith.xori %e0, %n : i32
    %y = arith.addi %d, %e1 : i32
    linalg.yield %y : i32
  } -> tensor<1x?xi32>
  return %r : tensor<1x?xi32>
}

// CHECK-LABEL: @on_buffers(
// CHECK-COUNT-2: memref.collapse_shape
// CHECK: iterator_types = ["parallel"]
func.func @on_buffers(%a: memref<3x1xi32>, %o: memref<3x1xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]} ins(%a : memref<3x1xi32>) outs(%o : memref<3x1xi32>) {
  ^bb0(%e0: i32, %e1: i32):
    %y = arith.subi %e1, %e0 : i32
    linalg.yield %y : i32
  }
  return
}

// CHECK-LABEL: @padding(
// CHECK: low[1] high[2]
func.func @padding(%a: tensor<1x3xi32>) -> tensor<1x6xi32> {
  %x = arith.constant 9 : i32
  %r = tensor.pad %a low[0, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : tensor<1x3xi32> to tensor<1x6xi32>
  return %r : tensor<1x6xi32>
}

// CHECK-LABEL: @slices(
// CHECK: tensor<4x4xi32> to tensor<3xi32>
// CHECK: tensor<3xi32> into tensor<4x4xi32>
func.func @slices(%a: tensor<4x4xi32>, %o: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %p = tensor.extract_slice %a[1, 0] [1, 3] [1, 1] : tensor<4x4xi32> to tensor<1x3xi32>
  %r = tensor.insert_slice %p into %o[2, 1] [1, 3] [1, 1] : tensor<1x3xi32> into tensor<4x4xi32>
  return %r : tensor<4x4xi32>
}
