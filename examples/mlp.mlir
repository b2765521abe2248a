// A perceptron with two layers, as an exporter writes it: all layers share one empty tensor and one fill.

#all = affine_map<(row, unit) -> (row, unit)>
#per_unit = affine_map<(row, unit) -> (unit)>

func.func @forward(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %weights = arith.constant dense<[[1.0, -1.0, 0.5, 0.0], [0.0, 2.0, 0.5, -1.0],
                                   [1.0, 0.0, -0.5, 1.0], [-2.0, 1.0, 0.0, 1.0]]> : tensor<4x4xf32>
  %bias = arith.constant dense<[0.5, -1.0, 0.0, 1.0]> : tensor<4xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x4xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x4xf32>) -> tensor<2x4xf32>

  %first = linalg.matmul ins(%x, %weights : tensor<2x4xf32>, tensor<4x4xf32>)
                         outs(%zeros : tensor<2x4xf32>) -> tensor<2x4xf32>
  %hidden = linalg.generic {indexing_maps = [#all, #per_unit, #all], iterator_types = ["parallel", "parallel"]}
      ins(%first, %bias : tensor<2x4xf32>, tensor<4xf32>) outs(%empty : tensor<2x4xf32>) {
  ^bb0(%sum: f32, %offset: f32, %unused: f32):
    %biased = arith.addf %sum, %offset : f32
    %rectified = arith.maximumf %biased, %zero : f32
    linalg.yield %rectified : f32
  } -> tensor<2x4xf32>

  %second = linalg.matmul ins(%hidden, %weights : tensor<2x4xf32>, tensor<4x4xf32>)
                          outs(%zeros : tensor<2x4xf32>) -> tensor<2x4xf32>
  %residual = linalg.add ins(%second, %x : tensor<2x4xf32>, tensor<2x4xf32>)
                         outs(%empty : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %residual : tensor<2x4xf32>
}

func.func @main() {
  %x = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [4.0, 3.0, 2.0, 1.0]]> : tensor<2x4xf32>
  %y = call @forward(%x) : (tensor<2x4xf32>) -> tensor<2x4xf32>
  %origin = arith.constant 0 : index
  %padding = arith.constant 0.0 : f32
  %rows = vector.transfer_read %y[%origin, %origin], %padding : tensor<2x4xf32>, vector<2x4xf32>
  vector.print %rows : vector<2x4xf32>
  return
}
