// An embedding: rows of a table.
func.func @main(%table: tensor<1000x384xf32>, %ids: tensor<256xi64>) -> tensor<256x384xf32> {
  %empty = tensor.empty() : tensor<256x384xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<256xi64>) outs(%empty : tensor<256x384xf32>) {
  ^bb0(%id: i64, %old: f32):
    %row = arith.index_cast %id : i64 to index
    %column = linalg.index 1 : index
    %x = tensor.extract %table[%row, %column] : tensor<1000x384xf32>
    linalg.yield %x : f32
  } -> tensor<256x384xf32>
  return %r : tensor<256x384xf32>
}
