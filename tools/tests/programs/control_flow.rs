//! The passes over calls, loops and dataflow facts keep what programs do.

use crate::harness::keep_meaning;

keep_meaning! {
    inline_integers: Integers, "inline, symbol-dce";
    inline_branches: Buffers, "convert-scf-to-cf, inline, symbol-dce";
    privatize: Integers, "symbol-privatize{exclude=main}, symbol-dce";
    move_integers: Integers, "loop-invariant-code-motion, control-flow-sink";
    move_buffers: Buffers, "control-flow-sink, loop-invariant-code-motion";
    move_affine: Affine, "loop-invariant-code-motion, control-flow-sink";
    hoist_subsets: Tensors, "cse, loop-invariant-code-motion, loop-invariant-subset-hoisting";
    for_to_while: Integers, "scf-for-to-while, canonicalize";
    forall_to_for: Tensors, "scf-forall-to-for, scf-for-loop-canonicalization, convert-scf-to-cf";
    peel_last: Integers, "scf-for-loop-peeling, canonicalize";
    peel_first: Tensors, "scf-for-loop-peeling{peel-front}, scf-for-loop-canonicalization";
    sccp_regions: Integers, "sccp";
    sccp_branches: Integers, "convert-scf-to-cf, sccp";
    ranges_regions: Integers, "int-range-optimizations, arith-unsigned-when-equivalent";
    ranges_branches: Integers, "convert-scf-to-cf, arith-unsigned-when-equivalent, int-range-optimizations";
    ranges_affine: Affine, "int-range-optimizations";
    dead_integers: Integers, "remove-dead-values";
    dead_tensors: Tensors, "remove-dead-values";
    dead_branches: Buffers, "convert-scf-to-cf, remove-dead-values";
}
