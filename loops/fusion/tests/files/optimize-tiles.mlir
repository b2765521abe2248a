// RUN: --optimize-tensors --mlir-print-local-scope

// CHECK-LABEL: @a_large_product_never_exists_whole(
// CHECK: scf.for
// CHECK: linalg.matmul {{.*}} -> tensor<32x1024xf32>
func.func @a_large_product_never_exists_whole(%a: tensor<256x8xf32>, %b: tensor<8x1024xf32>, %k: tensor<3xf32>, %z: f32) -> tensor<256x8xf32> {
  %e = tensor.empty() : tensor<256x1024xf32>
  %f = linalg.fill ins(%z : f32) outs(%e : tensor<256x1024xf32>) -> tensor<256x1024xf32>
  %p = linalg.matmul ins(%a, %b : tensor<256x8xf32>, tensor<8x1024xf32>) outs(%f : tensor<256x1024xf32>) -> tensor<256x1024xf32>
  %q = tensor.expand_shape %p [[0], [1, 2]] output_shape [256, 8, 128] : tensor<256x1024xf32> into tensor<256x8x128xf32>
  %w = tensor.pad %q low[0, 0, 1] high[0, 0, 1] {
  ^bb0(%i: index, %j: index, %l: index):
    tensor.yield %z : f32
  } : tensor<256x8x128xf32> to tensor<256x8x130xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, l) -> (i, j, l)>, affine_map<(i, j, l) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]} ins(%w : tensor<256x8x130xf32>) outs(%a : tensor<256x8xf32>) {
  ^bb0(%e0: f32, %e1: f32):
    %y = arith.addf %e0, %e1 : f32
    linalg.yield %y : f32
  } -> tensor<256x8xf32>
  return %r : tensor<256x8xf32>
}
