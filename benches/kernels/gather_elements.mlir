// Single elements from anywhere in their rows.
func.func @main(%a: tensor<256x384xf32>, %ids: tensor<256x384xi32>) -> tensor<256x384xf32> {
  %empty = tensor.empty() : tensor<256x384xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<256x384xi32>) outs(%empty : tensor<256x384xf32>) {
  ^bb0(%id: i32, %old: f32):
    %row = linalg.index 0 : index
    %column = arith.index_cast %id : i32 to index
    %x = tensor.extract %a[%row, %column] : tensor<256x384xf32>
    linalg.yield %x : f32
  } -> tensor<256x384xf32>
  return %r : tensor<256x384xf32>
}
