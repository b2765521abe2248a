// The place of the largest in each row.
func.func @main(%a: tensor<256x384xf32>) -> tensor<256xi64> {
  %lowest_value = arith.constant 0xFF800000 : f32
  %lowest_empty = tensor.empty() : tensor<256xf32>
  %lowest = linalg.fill ins(%lowest_value : f32) outs(%lowest_empty : tensor<256xf32>) -> tensor<256xf32>
  %init_value = arith.constant 0 : i64
  %init_empty = tensor.empty() : tensor<256xi64>
  %init = linalg.fill ins(%init_value : i64) outs(%init_empty : tensor<256xi64>) -> tensor<256xi64>
  %r, %most = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<256x384xf32>) outs(%init, %lowest : tensor<256xi64>, tensor<256xf32>) {
  ^bb0(%x: f32, %place: i64, %so_far: f32):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %larger = arith.maximumf %x, %so_far : f32
    %wins = arith.cmpf ogt, %x, %so_far : f32
    %best = arith.select %wins, %here, %place : i64
    linalg.yield %best, %larger : i64, f32
  } -> (tensor<256xi64>, tensor<256xf32>)
  return %r : tensor<256xi64>
}
