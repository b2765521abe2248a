//! The ops that restructure loops, and the allocations and affine ops in them.

use purlin_ir::ops;
use purlin_ir::property::*;

use crate::effects::{CONSUMES_FIRST, HandleEffects, MODIFIES};
use crate::handles::*;
use crate::verify::{self, schedules};

handles_to!(MEMREF_ALLOC "memref.alloc");

ops! {
    /// Rewrites an `scf.forall` on buffers as an `scf.parallel`.
    op ForallToParallel "transform.loop.forall_to_parallel" (target: OP_HANDLE) -> (transformed: [OP_HANDLE]) {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Replaces a loop that runs once by its body.
    op PromoteIfOneIteration "transform.loop.promote_if_one_iteration" (target: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` type($target)";
    }

    /// Unrolls a loop, and fuses the copies of the loops in it.
    op UnrollAndJam "transform.loop.unroll_and_jam" (target: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (factor: Int64);
        format: "$target attr-dict `:` type($target)";
        verify: |ir, op| verify::positive("factor", UnrollAndJam(op).factor(ir));
    }

    /// Makes one loop of a perfect nest.
    op Coalesce "transform.loop.coalesce" (target: OP_HANDLE) -> (transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Makes one loop of two independent ones that have the same bounds.
    op FuseSibling "transform.loop.fuse_sibling" (target: OP_HANDLE, source: OP_HANDLE) -> (fused_loop: OP_HANDLE) {
        row: &HandleEffects { consumed: 2, ..MODIFIES };
        format: "$target `into` $source attr-dict `:` functional-type(operands, results)";
    }

    /// Gives the iterations of a loop `factor` copies of a scratch buffer to use in turn.
    op MultiBuffer "transform.memref.multibuffer" (target: MEMREF_ALLOC) -> (transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (factor: Int64, skip_analysis: Unit);
        format: "$target attr-dict `:` functional-type(operands, results)";
        verify: |ir, op| verify::positive("factor", MultiBuffer(op).factor(ir));
    }

    /// Forwards vector transfers to later reads, and erases the allocations that nothing reads.
    op EraseDeadAllocAndStores "transform.memref.erase_dead_alloc_and_stores" (target: OP_HANDLE) {
        row: &MODIFIES;
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Replaces an op by a slice of one whose sizes do not depend on the innermost loops around it.
    family MakeLoopIndependent (target: OP_HANDLE) -> (transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (num_loops: Int64);
        format: "$target attr-dict `:` functional-type(operands, results)";
    } {
        /// For a `memref.alloca`.
        MakeMemrefLoopIndependent "transform.memref.make_loop_independent";
        /// For a `tensor.empty` or a `tensor.pad`.
        MakeTensorLoopIndependent "transform.tensor.make_loop_independent";
    }

    /// Simplifies `affine.min` and `affine.max`, given that some values lie from a lower bound up to an upper one.
    op SimplifyBoundedAffineOps "transform.affine.simplify_bounded_affine_ops" (target: OP_HANDLE, bounded_values: [OP_HANDLE]) {
        row: &CONSUMES_FIRST;
        properties: (lower_bounds: I64Array, upper_bounds: I64Array);
        format: "$target `with` `[` ($bounded_values^ `:` type($bounded_values))? `]` `within` $lower_bounds `and` $upper_bounds attr-dict `:` type($target)";
        verify: schedules::bounded_values;
    }

    /// Simplifies `affine.min` and `affine.max` with value bounds.
    op SimplifyMinMaxAffineOps "transform.affine.simplify_min_max_affine_ops" (target: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` type($target)";
    }
}
