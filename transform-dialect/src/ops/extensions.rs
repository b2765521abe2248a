//! The ops that transform structured ops and loops, and that bufferize.

use purlin_ir::format::MIXED_LIST;
use purlin_ir::ops;
use purlin_ir::property::*;

use crate::effects::{CONSUMES_FIRST, Lineage, MODIFIES, READS};
use crate::handles::*;
use crate::syntax::{BoolArray, PACKED_SIZES, SCALABLE_SIZES, Strings, name_groups};
use crate::verify;

purlin_ir::enum_attr! {
    /// A kind of op that `structured.match` can look for.
    pub enum MatchInterface: I32 {
        Structured = 0 "LinalgOp",
        Tiling = 1 "TilingInterface",
        LoopLike = 2 "LoopLikeInterface",
    }
}

purlin_ir::enum_attr! {
    /// The layout that buffers get in function signatures.
    pub enum LayoutChoice: I32 {
        Infer = 0 "InferLayoutMap",
        Identity = 1 "IdentityLayoutMap",
        FullyDynamic = 2 "FullyDynamicLayoutMap",
    }
}

handles_to!(SCF_FOR "scf.for", TENSOR_EMPTY "tensor.empty", ALLOC_TENSOR "bufferization.alloc_tensor");

ops! {
    /// The ops in the target that pass all the given filters.
    op Match "transform.structured.match" (target: OP_HANDLE) -> (matched: OP_HANDLE) {
        row: &READS.giving(Lineage::Inside);
        properties: (
            ops: Strings?, interface: MatchInterface?, op_attrs: Dictionary?, filter_result_type: TypeAttr?,
            filter_operand_types: Array?
        );
        format: "(`ops` `{` $ops^ `}`)? (`interface` `{` $interface^ `}`)? (`attributes` $op_attrs^)?
                 (`filter_result_type` `=` $filter_result_type^)? (`filter_operand_types` `=` $filter_operand_types^)?
                 `in` $target attr-dict `:` functional-type(operands, results)";
    }

    /// Rewrites named linalg ops as `linalg.generic`.
    op Generalize "transform.structured.generalize" (target: OP_HANDLE) -> (transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Reorders the loops of a `linalg.generic`.
    op Interchange "transform.structured.interchange" (target: OP_HANDLE) -> (transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (iterator_interchange: I64Array? = &[]);
        format: "$target (`iterator_interchange` `=` $iterator_interchange^)? attr-dict
                 `:` functional-type(operands, results)";
        verify: |ir, op| verify::permutation(Interchange(op).iterator_interchange(ir));
    }

    /// Lowers ops on buffers to `scf.for` loops.
    op ConvertToLoops "transform.structured.convert_to_loops" (target: OP_HANDLE) -> (result: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Tiles into a nest of `scf.for`. A size of 0 leaves its loop whole.
    op TileUsingFor "transform.structured.tile_using_for" (target: OP_HANDLE, dynamic_sizes: [SIZE_HANDLE])
        -> (tiled_linalg_op: OP_HANDLE, loops: [OP_HANDLE])
    {
        row: &CONSUMES_FIRST;
        properties: (static_sizes: I64Array? = &[], scalable_sizes: BoolArray? = &[], interchange: I64Array? = &[]);
        format: "$target `tile_sizes` custom<SCALABLE_SIZES>($dynamic_sizes, $static_sizes, $scalable_sizes)
                 (`interchange` `=` $interchange^)? attr-dict `:` functional-type(operands, results)";
        verify: verify::tile_using_for;
        name_values: name_groups;
    }

    /// Tiles into an `scf.forall`, by numbers of threads or by tile sizes.
    op TileUsingForall "transform.structured.tile_using_forall" (
        target: OP_HANDLE, num_threads: [SIZE_HANDLE], tile_sizes: [SIZE_HANDLE], packed_num_threads: SIZE_HANDLE?,
        packed_tile_sizes: SIZE_HANDLE?
    ) -> (tiled_op: OP_HANDLE, forall_op: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (static_num_threads: I64Array? = &[], static_tile_sizes: I64Array? = &[], mapping: Array?);
        format: "$target oilist(
                     `num_threads` custom<PACKED_SIZES>($num_threads, $static_num_threads, $packed_num_threads)
                   | `tile_sizes` custom<PACKED_SIZES>($tile_sizes, $static_tile_sizes, $packed_tile_sizes))
                 (`(` `mapping` `=` $mapping^ `)`)? attr-dict `:` functional-type(operands, results)";
        verify: verify::tile_using_forall;
        name_values: name_groups;
    }

    /// Tiles an op and fuses its producers into the loops; with `apply_cleanup`, also those behind slices and reshapes.
    op Fuse "transform.structured.fuse" (target: OP_HANDLE, tile_sizes: [SIZE_HANDLE], tile_interchange: [SIZE_HANDLE])
        -> (transformed: OP_HANDLE, loops: [OP_HANDLE])
    {
        row: &CONSUMES_FIRST;
        properties: (
            static_tile_sizes: I64Array? = &[], static_tile_interchange: I64Array? = &[], apply_cleanup: Unit,
            use_forall: Unit
        );
        format: "$target oilist(
                     `tile_sizes` custom<MIXED_LIST>($tile_sizes, $static_tile_sizes)
                   | `interchange` custom<MIXED_LIST>($tile_interchange, $static_tile_interchange))
                 attr-dict `:` functional-type(operands, results)";
        verify: verify::fuse;
        name_values: name_groups;
    }

    /// Moves producers into the op that uses them, computing only the slices that it needs.
    op FuseIntoContainingOp "transform.structured.fuse_into_containing_op"
        (producer_op: OP_HANDLE, containing_op: OP_HANDLE)
        -> (fused_op: OP_HANDLE, new_containing_op: OP_HANDLE)
    {
        row: &CONSUMES_FIRST;
        format: "$producer_op `into` $containing_op attr-dict `:` functional-type(operands, results)";
        name_values: name_groups;
    }

    /// Rewrites an `scf.forall` as a nest of `scf.for`.
    op ForallToFor "transform.loop.forall_to_for" (target: OP_HANDLE) -> (transformed: [OP_HANDLE]) {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Hoists matching extractions and insertions out of a loop.
    op HoistLoopInvariantSubsets "transform.loop.hoist_loop_invariant_subsets" (target: OP_HANDLE) {
        row: &MODIFIES;
        format: "$target attr-dict `:` type($target)";
    }

    /// Moves a loop into a new function.
    op LoopOutline "transform.loop.outline" (target: OP_HANDLE) -> (function: OP_HANDLE, call: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (func_name: Str);
        format: "$target attr-dict `:` functional-type(operands, results)";
        name_values: name_groups;
    }

    /// Splits off a loop's partial last iteration, or its first. It fails on a loop that has none to split off.
    op LoopPeel "transform.loop.peel" (target: SCF_FOR) -> (peeled_loop: OP_HANDLE, remainder_loop: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (peel_front: Bool = false, fail_if_already_divisible: Bool = false);
        format: "$target attr-dict `:` functional-type(operands, results)";
        name_values: name_groups;
    }

    /// Unrolls a loop.
    op LoopUnroll "transform.loop.unroll" (target: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (factor: Int64);
        format: "$target attr-dict `:` type($target)";
        verify: |ir, op| verify::positive("factor", LoopUnroll(op).factor(ir));
    }

    /// Hoists allocations out of loops.
    op BufferLoopHoisting "transform.bufferization.buffer_loop_hoisting" (target: OP_HANDLE) {
        row: &MODIFIES;
        format: "$target attr-dict `:` type($target)";
    }

    /// Lets producers write straight into the destinations that their results are inserted in.
    op EliminateEmptyTensors "transform.bufferization.eliminate_empty_tensors" (target: OP_HANDLE) {
        row: &MODIFIES;
        format: "$target attr-dict `:` type($target)";
    }

    /// Rewrites `tensor.empty` as `bufferization.alloc_tensor`.
    op EmptyTensorToAllocTensor "transform.bufferization.empty_tensor_to_alloc_tensor" (target: TENSOR_EMPTY)
        -> (transformed: ALLOC_TENSOR)
    {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Bufferizes a module or a function.
    op OneShotBufferize "transform.bufferization.one_shot_bufferize" (target: OP_HANDLE) -> (transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (
            function_boundary_type_conversion: LayoutChoice?, allow_return_allocs_from_loops: Bool = false,
            allow_unknown_ops: Bool = false, bufferize_function_boundaries: Bool = false, dump_alias_sets: Bool = false,
            test_analysis_only: Bool = false, print_conflicts: Bool = false, check_parallel_regions: Bool = true,
            memcpy_op: Str = "memref.copy"
        );
        format: "(`layout` `{` $function_boundary_type_conversion^ `}`)? $target attr-dict
                 `:` functional-type(operands, results)";
        verify: verify::one_shot_bufferize;
    }
}
