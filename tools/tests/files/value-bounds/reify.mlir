// RUN: --test-affine-reify-value-bounds=reify-to-func-args --affine-simplify-min-max --mlir-print-local-scope

// The bound is the tightest that the facts allow, not that of the nearest minimum.
// CHECK: func.func @tightest
// CHECK: return %c36
func.func @tightest(%n: index) -> index {
  %a = affine.min affine_map<()[n] -> (n, 32)>()[%n]
  %b = affine.min affine_map<()[a] -> (a + 3, 500)>()[%a]
  %bound = "test.reify_bound"(%b) {type = "UB", constant} : (index) -> index
  return %bound : index
}

// CHECK: func.func @joined
// CHECK: tensor.dim %arg0
// CHECK-NEXT: affine_map<()[s0] -> (s0 * 2 + 3)>
func.func @joined(%a: tensor<?xf32>, %b: tensor<3xf32>) -> index {
  %c = tensor.concat dim(0) %a, %b, %a : (tensor<?xf32>, tensor<3xf32>, tensor<?xf32>) -> tensor<?xf32>
  %size = "test.reify_bound"(%c) {dim = 0} : (tensor<?xf32>) -> index
  return %size : index
}

// Every tile is full.
// CHECK: func.func @full_tiles
// CHECK: affine.store %c16
func.func @full_tiles(%m: memref<index>) {
  affine.for %i = 0 to 64 step 16 {
    %size = affine.min affine_map<(i) -> (16, 64 - i)>(%i)
    affine.store %size, %m[] : memref<index>
  }
  return
}
