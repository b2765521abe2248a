//! The affine passes, and the lowerings of structured ops, keep what programs do.

use crate::harness::keep_meaning;

keep_meaning! {
    lower: Affine, "lower-affine";
    simplify: Affine, "func.func(affine-simplify-structures, affine-simplify-min-max)";
    normalize: Affine, "func.func(affine-loop-normalize{promote-single-iter=true})";
    hoist: Affine, "func.func(affine-loop-invariant-code-motion)";
    unroll: Affine, "func.func(affine-loop-unroll{unroll-factor=2 unroll-num-reps=2})";
    unroll_fully: Affine, "func.func(affine-loop-unroll{unroll-factor=-1}), canonicalize";
    tile: Affine, "func.func(affine-loop-tile{tile-size=2}), canonicalize";
    tile_and_separate: Affine, "func.func(affine-loop-tile{tile-sizes=4,3 separate=true})";
    parallelize: Affine, "func.func(affine-parallelize{parallel-reductions=true}, affine-loop-normalize), lower-affine";
    replace_scalars: Affine, "func.func(affine-loop-unroll{unroll-factor=2}, affine-scalrep)";
    fuse: Affine, "affine-loop-fusion";
    fuse_at_any_cost: Affine, "affine-loop-fusion{maximal}";
    fuse_and_forward: Affine, "affine-loop-fusion{mode=producer}, func.func(affine-scalrep), canonicalize";
    coalesce: Affine, "func.func(affine-loop-coalescing), canonicalize";
    unroll_and_jam: Affine, "func.func(affine-loop-unroll-jam{unroll-jam-factor=4})";
    raise: Affine, "func.func(affine-raise-from-memref), affine-loop-fusion";
    normalize_layouts: Affine, "normalize-memrefs";
    fuse_parallel_loops: Affine, "scf-parallel-loop-fusion";
    tile_parallel_loops: Affine, "scf-parallel-loop-tiling{parallel-loop-tile-sizes=2,4}";
    tile_parallel_loops_evenly: Affine, "scf-parallel-loop-tiling{parallel-loop-tile-sizes=4,2 no-min-max-bounds=true}";
    fold_ranges: Affine, "scf-for-loop-range-folding";
    generalize: Tensors, "linalg-generalize-named-ops, canonicalize";
    resolve_sizes: Tensors, "resolve-shaped-type-result-dims";
    structured_to_loops: SequentialTensors, "one-shot-bufferize{bufferize-function-boundaries}, convert-linalg-to-loops";
    structured_to_affine_loops: SequentialTensors,
        "one-shot-bufferize{bufferize-function-boundaries}, convert-linalg-to-affine-loops, func.func(affine-scalrep, affine-parallelize)";
}
