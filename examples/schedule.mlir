// A matmul with a bias and a ReLU, and the script that takes it to code on 4 x 8 vectors. See docs/schedules.md.

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (j)>

func.func @layer(%x: tensor<12x20xf32>, %w: tensor<20x16xf32>, %bias: tensor<16xf32>) -> tensor<12x16xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<12x16xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<12x16xf32>) -> tensor<12x16xf32>
  %product = linalg.matmul ins(%x, %w : tensor<12x20xf32>, tensor<20x16xf32>) outs(%zeros : tensor<12x16xf32>) -> tensor<12x16xf32>
  %y = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<12x16xf32>, tensor<16xf32>) outs(%empty : tensor<12x16xf32>) {
  ^bb0(%p: f32, %b: f32, %unused: f32):
    %sum = arith.addf %p, %b : f32
    %relu = arith.maximumf %sum, %zero : f32
    linalg.yield %relu : f32
  } -> tensor<12x16xf32>
  return %y : tensor<12x16xf32>
}

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !op) {
    // One 4 x 8 tile of the result at a time, with the matmul and the fill computed in it.
    %activation = transform.structured.match ops{["linalg.generic"]} in %module : (!op) -> !op
    %tile, %rows, %columns = transform.structured.fuse %activation tile_sizes [4, 8] : (!op) -> (!op, !op, !op)
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %columns : (!op) -> !op
    %step, %sum = transform.structured.tile_using_for %matmul tile_sizes [0, 0, 1] : (!op) -> (!op, !op)

    %function = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    %vectors = transform.structured.vectorize_children_and_apply_patterns %function : (!op) -> !op

    // The accumulator stays in vectors for the whole sum.
    transform.apply_cse to %vectors : !op
    %loops = transform.structured.match ops{["scf.for"]} in %vectors : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %loops : !op
    transform.apply_patterns to %vectors { transform.apply_patterns.canonicalization } : !op
    transform.apply_patterns to %vectors {
      transform.apply_patterns.vector.lower_contraction
      transform.apply_patterns.vector.lower_outerproduct
    } : !op
    transform.yield
  }
}
