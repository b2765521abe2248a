//! The passes that fuse and reshape ops on tensors keep what programs do.

use crate::harness::keep_meaning;

keep_meaning! {
    optimize_networks: Networks, "optimize-tensors";
    optimize_and_bufferize_networks: Networks, "optimize-tensors, tensors-to-buffers";
    optimize_slices: Tensors, "optimize-tensors, tensors-to-buffers";
    bufferize_networks: Networks, "tensors-to-buffers";
    fuse_elementwise: Networks, "convert-elementwise-to-linalg, linalg-generalize-named-ops, linalg-fuse-elementwise-ops";
    fuse_among_slices: Tensors, "linalg-fuse-elementwise-ops";
    drop_unit_dims: Networks, "convert-elementwise-to-linalg, linalg-fold-unit-extent-dims";
    slice_unit_dims: Networks, "convert-elementwise-to-linalg, linalg-fold-unit-extent-dims{use-rank-reducing-slices}";
    specialize: Networks, "linalg-generalize-named-ops, linalg-specialize-generic-ops";
    inline_scalars: Networks, "linalg-generalize-named-ops, linalg-inline-scalar-operands";
    fold_subsets: Tensors, "fold-tensor-subset-ops";
    decompose_pads: Tensors, "convert-tensor-to-linalg";
    resolve_sizes: Networks, "resolve-ranked-shaped-type-result-dims, convert-tensor-to-linalg, canonicalize";
}
