// RUN: --mlir-print-local-scope

// CHECK-LABEL: @elementwise_with_maps(
// CHECK: linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(d0, d1) -> (d0)>
func.func @elementwise_with_maps(%a: tensor<2xf32>, %o: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>] ins(%a : tensor<2xf32>) outs(%o : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @documented_generic(
// CHECK: linalg.generic {doc = "keeps", indexing_maps
// CHECK: attrs = {own}
func.func @documented_generic(%m: memref<2xi32>) {
  linalg.generic {doc = "keeps", indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} outs(%m : memref<2xi32>) attrs = {own} {
  ^bb0(%e0: i32):
    linalg.yield %e0 : i32
  }
  return
}
