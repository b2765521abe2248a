//! The ops that pad, pack, split, promote and vectorize structured ops.

use purlin_ir::constraint::same;
use purlin_ir::format::MIXED_LIST;
use purlin_ir::property::*;
use purlin_ir::{Shape, ops};

use crate::effects::{CONSUMES_FIRST, HandleEffects, MODIFIES};
use crate::handles::*;
use crate::syntax::{BoolArray, Integers, ONE_SIZE, SCALABLE_SIZES, name_groups};
use crate::verify::schedules;

handles_to! {
    PACK "linalg.pack", UNPACK "linalg.unpack", TRANSPOSE "linalg.transpose", PAD "tensor.pad", EMPTY "tensor.empty",
    EXPAND "tensor.expand_shape", COLLAPSE "tensor.collapse_shape", SLICE "tensor.extract_slice",
}

ops! {
    /// A rewrite that has no option, and gives one op for each target.
    family Rewrite (target: OP_HANDLE) -> (transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` functional-type(operands, results)";
    } {
        /// Rewrites a convolution or a pooling whose window has one row or column as one of a lower rank.
        Decompose "transform.structured.decompose";
        /// Rewrites a softmax as generic ops.
        DecomposeInterface "transform.structured.decompose_interface";
        /// Rewrites a `linalg.generic` as the named op that it equals.
        Specialize "transform.structured.specialize";
        /// Rewrites a `linalg.copy` of buffers as a `memref.copy`.
        CopyToMemref "transform.structured.linalg_copy_to_memref";
        /// Tiles each loop whose extent is dynamic by 1.
        Scalarize "transform.structured.scalarize";
        /// Gives a `tensor.from_elements`, `tensor.generate` or `tensor.pad` a destination.
        RewriteInDestinationPassingStyle "transform.structured.rewrite_in_destination_passing_style";
    }

    /// Gives an op's result a new buffer of its own.
    op BufferizeToAllocation "transform.structured.bufferize_to_allocation" (target: OP_HANDLE)
        -> (allocated_buffer: VALUE_HANDLE = _, new_ops: OP_HANDLE = _) {
        row: &CONSUMES_FIRST;
        properties: (
            memory_space: AnyAttr?, memcpy_op: Str = "bufferization.materialize_in_destination",
            alloc_op: Str = "memref.alloc", bufferize_destination_only: Unit, emit_dealloc: Unit
        );
        format: "$target attr-dict `:` type($target)";
        infer: |ir, _| Ok([any_value_type(ir), any_op_type(ir)][..].into());
        verify: schedules::bufferize_to_allocation;
        name_values: name_groups;
    }

    /// Lets the producer of an input write into the init that its consumer does not read.
    op EliminateEmptyInputs "transform.structured.eliminate_empty_tensors" (target: OP_HANDLE) {
        row: &MODIFIES;
        format: "$target attr-dict `:` type($target)";
    }

    /// Rewrites a pack as a pad, a reshape and a transposition.
    op LowerPack "transform.structured.lower_pack" (target: PACK)
        -> (pad_op: PAD, expand_shape_op: EXPAND, transpose_op: TRANSPOSE) {
        row: &CONSUMES_FIRST;
        properties: (lowerPadLikeWithInsertSlice: Bool = true);
        format: "$target attr-dict `:` functional-type(operands, results)";
        name_values: name_groups;
    }

    /// Rewrites an unpack as a transposition, a reshape and a slice.
    op LowerUnpack "transform.structured.lower_unpack" (target: UNPACK)
        -> (empty_op: EMPTY, transpose_op: TRANSPOSE, collapse_shape_op: COLLAPSE, extract_slice_op: SLICE) {
        row: &CONSUMES_FIRST;
        properties: (lowerUnpadLikeWithExtractSlice: Bool = true);
        format: "$target attr-dict `:` functional-type(operands, results)";
        name_values: name_groups;
    }

    /// Lays the operands out in tiles, and adds a loop within the tile for each size that is not 0.
    op Pack "transform.structured.pack" (target: OP_HANDLE, packed_sizes: [OP_HANDLE]) -> (packed_op: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (static_packed_sizes: I64Array = &[]);
        format: "$target `packed_sizes` `=` custom<MIXED_LIST>($packed_sizes, $static_packed_sizes) attr-dict `:` functional-type(operands, results)";
        verify: |ir, op| schedules::sizes(Pack(op).static_packed_sizes(ir), Pack(op).packed_sizes(ir));
    }

    /// Reorders the dimensions of one packed operand.
    op PackTranspose "transform.structured.pack_transpose" (target_pack: OP_HANDLE, target_linalg_op: OP_HANDLE)
        -> (packed_op: OP_HANDLE, pack_op: OP_HANDLE, un_pack_op: OP_HANDLE) {
        row: &HandleEffects { consumed: 2, ..MODIFIES };
        properties: (outer_perm: I64Array? = &[], inner_perm: I64Array? = &[]);
        format: "$target_pack `with_compute_op` `(` $target_linalg_op `)` (`outer_perm` `=` $outer_perm^)? (`inner_perm` `=` $inner_perm^)? attr-dict `:` functional-type(operands, results)";
        verify: schedules::pack_transpose;
        name_values: name_groups;
    }

    /// Pads the operands so that some loops get a static extent.
    op Pad "transform.structured.pad" (target: OP_HANDLE, pad_to_multiple_of: [SIZE_HANDLE])
        -> (padded: OP_HANDLE, pad: OP_HANDLE, copy: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (
            padding_values: Array = &[], padding_dimensions: Integers = Shape::new(),
            static_pad_to_multiple_of: I64Array? = &[], nofold_flags: Integers = Shape::new(),
            transpose_paddings: Array = &[], copy_back_op: Str = "bufferization.materialize_in_destination",
            use_prescribed_tensor_shapes: Unit
        );
        format: "$target (`pad_to_multiple_of` custom<MIXED_LIST>($pad_to_multiple_of, $static_pad_to_multiple_of)^)? (`use_prescribed_tensor_shapes` $use_prescribed_tensor_shapes^)? attr-dict `:` functional-type(operands, results)";
        verify: schedules::pad;
        name_values: name_groups;
    }

    /// Copies the operands that are subviews into small dense buffers.
    op Promote "transform.structured.promote" (target: OP_HANDLE) -> (transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (
            operands_to_promote: Integers = Shape::new(), use_full_tile_buffers: Array = &[],
            use_full_tiles_by_default: Unit, use_original_subview_size: Unit, use_alloca: Unit, memory_space: AnyAttr?,
            mapping: Array?, alignment: Int64?
        );
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Splits an op in two along one loop, or with `multiway` into chunks of the given sizes.
    op Split "transform.structured.split" (target: OP_HANDLE, dynamic_chunk_sizes: SIZE_HANDLE?)
        -> (split_list: OP_HANDLE = same(target)) {
        row: &CONSUMES_FIRST;
        properties: (dimension: Int64, static_chunk_sizes: Int64, multiway: Unit);
        format: "$target `after` custom<ONE_SIZE>($dynamic_chunk_sizes, $static_chunk_sizes) ` ` attr-dict ` ` `:` ` ` type($target) (`,` type($dynamic_chunk_sizes)^)?";
        verify: |ir, op| schedules::sizes(&[Split(op).static_chunk_sizes(ir)], &op.operands(ir)[1..]);
    }

    /// Splits a reduction into independent partial ones, and one that combines them.
    op SplitReduction "transform.structured.split_reduction" (target: OP_HANDLE)
        -> (init_or_alloc_op: OP_HANDLE, fill_op: OP_HANDLE, split_linalg_op: OP_HANDLE, combining_linalg_op: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (
            split_factor: Int64 = 0, insert_split_dimension: Int64 = 0, inner_parallel: Unit,
            use_scaling_algorithm: Unit, use_alloc: Unit
        );
        format: "$target attr-dict `:` functional-type(operands, results)";
        name_values: name_groups;
    }

    /// Tiles a reduction into a loop that keeps a tile of partial results, and an op that combines those.
    op TileReductionUsingFor "transform.structured.tile_reduction_using_for" (target: OP_HANDLE)
        -> (fill_op: [OP_HANDLE], split_op: OP_HANDLE, combining_op: OP_HANDLE, for_op: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (reduction_dims: Integers = Shape::new(), tile_sizes: Integers = Shape::new());
        format: "$target (`reduction_dims` `=` $reduction_dims^)? `by` `tile_sizes` `=` $tile_sizes attr-dict `:` functional-type(operands, results)";
        name_values: name_groups;
    }

    /// Tiles a reduction into threads that each keep one partial result, and an op that combines those.
    op TileReductionUsingForall "transform.structured.tile_reduction_using_forall" (target: OP_HANDLE)
        -> (fill_op: [OP_HANDLE], split_op: OP_HANDLE, combining_op: OP_HANDLE, forall_op: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (
            reduction_dims: Integers = Shape::new(), num_threads: I64Array = &[], tile_sizes: I64Array = &[],
            mapping: Array?
        );
        format: "$target (`reduction_dims` `=` $reduction_dims^)? `by` (`num_threads` `=` $num_threads^)? (`tile_sizes` `=` $tile_sizes^)? (`mapping` `=` $mapping^)? attr-dict `:` functional-type(operands, results)";
        name_values: name_groups;
    }

    /// Vectorizes one op. With `vector_sizes`, masks cover what the extents leave over.
    op Vectorize "transform.structured.vectorize" (target: OP_HANDLE, vector_sizes: [SIZE_HANDLE]) {
        row: &CONSUMES_FIRST;
        properties: (
            static_vector_sizes: I64Array? = &[], vectorize_nd_extract: Unit, assume_dynamic_dims_match_vec_sizes: Unit,
            create_named_contraction: Unit, scalable_sizes: BoolArray? = &[]
        );
        format: "$target oilist(`vector_sizes` custom<SCALABLE_SIZES>($vector_sizes, $static_vector_sizes, $scalable_sizes)) attr-dict `:` type($target) (`,` type($vector_sizes)^)?";
        verify: schedules::vectorize;
    }

    /// Vectorizes every op of static shape in the target, and cleans up.
    op VectorizeChildren "transform.structured.vectorize_children_and_apply_patterns" (target: OP_HANDLE)
        -> (transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (
            fold_type_extensions_into_contract: Unit, vectorize_padding: Unit, vectorize_nd_extract: Unit,
            flatten_1d_depthwise_conv: Unit, disable_multi_reduction_to_contract_patterns: Unit,
            disable_transfer_permutation_map_lowering_patterns: Unit
        );
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Keeps in a loop-carried vector what each iteration would read from a buffer and write back.
    op HoistRedundantVectorTransfers "transform.structured.hoist_redundant_vector_transfers" (target: OP_HANDLE)
        -> (transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        properties: (verify_non_zero_trip: Unit);
        format: "$target attr-dict `:` functional-type(operands, results)";
    }

    /// Rewrites a convolution as a copy of its windows and a contraction.
    op ConvertConv2dToImg2col "transform.structured.convert_conv2d_to_img2col" (target: OP_HANDLE)
        -> (img2col_tensor: OP_HANDLE, transformed: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` functional-type(operands, results)";
        name_values: name_groups;
    }
}
