// Each row divided by the root of the sum of its squares.
func.func @main(%a: tensor<256x384xf32>) -> tensor<256x384xf32> {
  %init_value = arith.constant 0.0 : f32
  %init_empty = tensor.empty() : tensor<256xf32>
  %init = linalg.fill ins(%init_value : f32) outs(%init_empty : tensor<256xf32>) -> tensor<256xf32>
  %sums = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<256x384xf32>) outs(%init : tensor<256xf32>) {
  ^bb0(%x: f32, %sum: f32):
    %square = arith.mulf %x, %x : f32
    %next = arith.addf %sum, %square : f32
    linalg.yield %next : f32
  } -> tensor<256xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a, %sums : tensor<256x384xf32>, tensor<256xf32>) outs(%a : tensor<256x384xf32>) {
  ^bb0(%x: f32, %sum: f32, %old: f32):
    %scale = math.rsqrt %sum : f32
    %y = arith.mulf %x, %scale : f32
    linalg.yield %y : f32
  } -> tensor<256x384xf32>
  return %r : tensor<256x384xf32>
}
