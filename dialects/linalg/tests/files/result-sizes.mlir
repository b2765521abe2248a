// RUN: --resolve-shaped-type-result-dims --canonicalize --check-by-running --mlir-print-local-scope

// CHECK-LABEL: @tiles_of_a_pack(
// CHECK-NOT: linalg.pack
// CHECK: ceildiv 4
func.func @tiles_of_a_pack(%a: tensor<?x?xi32>, %b: tensor<?x?x4xi32>, %x: i32) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %p = linalg.pack %a padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<?x?xi32> -> tensor<?x?x4xi32>
  %r = tensor.dim %p, %c0 : tensor<?x?x4xi32>
  %s = tensor.dim %p, %c1 : tensor<?x?x4xi32>
  return %r, %s : index, index
}

// CHECK-LABEL: @softmax(
// CHECK-NOT: linalg.softmax
// CHECK: tensor.dim %arg0
func.func @softmax(%a: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %p = linalg.softmax dimension(0) ins(%a : tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  %r = tensor.dim %p, %c0 : tensor<?xf32>
  return %r : index
}
