//! The general passes keep what programs do.

use crate::harness::keep_meaning;

keep_meaning! {
    canonicalize_integers: Integers, "canonicalize";
    canonicalize_branches: Integers, "convert-scf-to-cf, canonicalize{region-simplify=aggressive}, cse";
    canonicalize_tensors: Tensors, "canonicalize, cse, canonicalize";
    canonicalize_buffers: Buffers, "cse, canonicalize";
    canonicalize_affine: Affine, "canonicalize, cse";
}
