// RUN: --one-shot-bufferize=bufferize-function-boundaries --check-by-running

// Ops that have no form on buffers become loops with the same results.
// CHECK-NOT: tensor<

func.func @pack_and_unpack(%plain: tensor<5x4xf32>, %padding: f32) -> (tensor<2x2x3x2xf32>, tensor<5x4xf32>) {
  %tiles = tensor.empty() : tensor<2x2x3x2xf32>
  %packed = linalg.pack %plain padding_value(%padding : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1]
      inner_tiles = [3, 2] into %tiles : tensor<5x4xf32> -> tensor<2x2x3x2xf32>
  %rows = tensor.empty() : tensor<5x4xf32>
  %back = linalg.unpack %packed inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %rows
      : tensor<2x2x3x2xf32> -> tensor<5x4xf32>
  return %packed, %back : tensor<2x2x3x2xf32>, tensor<5x4xf32>
}

func.func @gather_and_scatter(%table: tensor<4x3xi32>) -> (tensor<2x3xi32>, tensor<4x3xi32>, tensor<2x4x1xi32>) {
  %from = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %to = arith.constant dense<[[1], [3]]> : tensor<2x1xi32>
  %rows = tensor.gather %table[%from] gather_dims([0]) : (tensor<4x3xi32>, tensor<2x1xindex>) -> tensor<2x3xi32>
  %moved = tensor.scatter %rows into %table[%to] scatter_dims([0]) unique
      : (tensor<2x3xi32>, tensor<4x3xi32>, tensor<2x1xi32>) -> tensor<4x3xi32>
  %columns = tensor.gather %table[%from] gather_dims([1]) : (tensor<4x3xi32>, tensor<2x1xindex>) -> tensor<2x4x1xi32>
  return %rows, %moved, %columns : tensor<2x3xi32>, tensor<4x3xi32>, tensor<2x4x1xi32>
}

func.func @elementwise(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xi32> {
  %less = arith.cmpf olt, %a, %b : tensor<?xf32>
  %smaller = arith.select %less, %a, %b : tensor<?xi1>, tensor<?xf32>
  %size = math.absf %smaller : tensor<?xf32>
  %bits = tensor.bitcast %size : tensor<?xf32> to tensor<?xi32>
  return %bits : tensor<?xi32>
}
