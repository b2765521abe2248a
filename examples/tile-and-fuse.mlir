// A dense layer, relu(x * w + bias), and a script that makes it one loop over tiles that works in place.
//
//   purlin-run examples/tile-and-fuse.mlir
//   purlin-opt examples/tile-and-fuse.mlir --transform-interpreter | purlin-run
//
// Both print the same numbers. In the second there is no allocation and no copy inside the loop.

#each = affine_map<(i, j) -> (i, j)>

module @payload {
  func.func private @layer(%x: tensor<6x4xf32>, %w: tensor<4x5xf32>, %bias: tensor<5xf32>, %out: tensor<6x5xf32>)
      -> tensor<6x5xf32> {
    %zero = arith.constant 0.0 : f32
    %cleared = linalg.fill ins(%zero : f32) outs(%out : tensor<6x5xf32>) -> tensor<6x5xf32>
    %product = linalg.matmul ins(%x, %w : tensor<6x4xf32>, tensor<4x5xf32>) outs(%cleared : tensor<6x5xf32>)
        -> tensor<6x5xf32>
    %biased = linalg.generic
        {indexing_maps = [affine_map<(i, j) -> (j)>, #each], iterator_types = ["parallel", "parallel"]}
        ins(%bias : tensor<5xf32>) outs(%product : tensor<6x5xf32>) {
    ^bb0(%b: f32, %p: f32):
      %sum = arith.addf %p, %b : f32
      linalg.yield %sum : f32
    } -> tensor<6x5xf32>
    %relu = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel", "parallel"], relu}
        outs(%biased : tensor<6x5xf32>) {
    ^bb0(%v: f32):
      %kept = arith.maximumf %v, %zero : f32
      linalg.yield %kept : f32
    } -> tensor<6x5xf32>
    return %relu : tensor<6x5xf32>
  }

  func.func @main() -> tensor<6x5xf32> {
    %x = arith.constant dense<[[1., 2., 3., 4.], [0., -1., 0., 1.], [2., 2., -2., 2.],
                               [-4., 1., 0., 0.], [1., 1., 1., 1.], [0., 3., 0., -3.]]> : tensor<6x4xf32>
    %w = arith.constant dense<[[1., 0., -1., 2., 0.], [0., 1., 1., -2., 1.],
                               [2., 0., 0., 1., -1.], [-1., 1., 0., 0., 3.]]> : tensor<4x5xf32>
    %bias = arith.constant dense<[0.5, -1., 0., 1., -2.]> : tensor<5xf32>
    %out = tensor.empty() : tensor<6x5xf32>
    %y = call @layer(%x, %w, %bias, %out)
        : (tensor<6x4xf32>, tensor<4x5xf32>, tensor<5xf32>, tensor<6x5xf32>) -> tensor<6x5xf32>
    return %y : tensor<6x5xf32>
  }
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %relu = transform.structured.match attributes {relu} in %root : (!transform.any_op) -> !transform.any_op
    %payload = transform.get_parent_op %relu {op_name = "builtin.module"} : (!transform.any_op) -> !transform.any_op
    // Neither size divides its loop, so the last tiles are smaller.
    %tile, %loop = transform.structured.fuse %relu tile_sizes [4, 2] {use_forall}
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        // Bufferization must see that each tile is put back where it was taken from.
    transform.apply_cse to %payload : !transform.any_op
    %buffers = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %payload
        {bufferize_function_boundaries = true} : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %buffers {
      transform.apply_patterns.canonicalization
    } {apply_cse} : !transform.any_op
    transform.yield
  }
}
