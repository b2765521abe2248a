//! The ops that name sets of patterns in the body of `transform.apply_patterns`.

use purlin_ir::property::*;
use purlin_ir::{enum_attr, ops};

enum_attr! {
    /// What a contraction is lowered to.
    pub enum ContractionStrategy: I32 {
        Dot = 0 "dot", Intrinsic = 1 "llvmintr", OuterProduct = 2 "outerproduct", ParallelArith = 3 "parallelarith",
    }
}

enum_attr! {
    /// Which dimensions of a reduction stay in vector lanes.
    pub enum ReductionStrategy: I32 { InnerParallel = 0 "innerparallel", InnerReduction = 1 "innerreduction" }
}

enum_attr! {
    /// What a transposition is lowered to.
    pub enum TransposeStrategy: I32 {
        Elements = 0 "eltwise", Intrinsic = 1 "llvmintr", Shuffle = 2 "shuffle_1d", Shuffle16x16 = 3 "shuffle_16x16",
    }
}

ops! {
    /// A set of patterns that has no option.
    family PlainPatterns () {
        format: "attr-dict";
    } {
        /// Packs and unpacks become pads, transpositions and slices.
        DecomposePackUnpack "transform.apply_patterns.linalg.decompose_pack_unpack";
        /// A pad becomes a fill and an insertion.
        DecomposePad "transform.apply_patterns.linalg.decompose_pad";
        /// A `linalg.generic` loses the inputs that it does not use, or has twice.
        EraseUnnecessaryInputs "transform.apply_patterns.linalg.erase_unnecessary_inputs";
        /// Loops of one iteration are dropped, with reshapes.
        FoldUnitDimsViaReshapes "transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes";
        /// Loops of one iteration are dropped, with slices.
        FoldUnitDimsViaSlices "transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices";
        /// The canonical forms of the ops that tiling makes.
        TilingCanonicalization "transform.apply_patterns.linalg.tiling_canonicalization";
        /// Views become arithmetic on offsets, sizes and strides.
        ExpandStridedMetadata "transform.apply_patterns.memref.expand_strided_metadata";
        /// Accesses to a view go to its source.
        FoldMemrefAliasOps "transform.apply_patterns.memref.fold_memref_alias_ops";
        /// Sizes of results are computed from operands.
        ResolveResultDims "transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims";
        /// Sizes and extrema are simplified with the bounds of loops.
        ForLoopCanonicalization "transform.apply_patterns.scf.for_loop_canonicalization";
        /// A concatenation becomes insertions.
        DecomposeConcat "transform.apply_patterns.tensor.decompose_concat";
        /// Slices fold into slices and vector transfers.
        FoldTensorSubsetOps "transform.apply_patterns.tensor.fold_tensor_subset_ops";
        /// Slices fold into vector transfers.
        FoldSubsetsIntoTransfers "transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers";
        /// Slices of slices become one.
        MergeConsecutiveSlices "transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice";
        /// Reshapes of unit dimensions fold into slices.
        ReassociativeReshapeFolding "transform.apply_patterns.tensor.reassociative_reshape_folding";
        /// Vector ops lose their leading dimensions of size one.
        CastAwayLeadingOneDim "transform.apply_patterns.vector.cast_away_vector_leading_one_dim";
        /// A broadcast becomes insertions of rows.
        LowerBroadcast "transform.apply_patterns.vector.lower_broadcast";
        /// A `vector.mask` becomes the mask operand of its transfer or gather.
        LowerMaskedTransfers "transform.apply_patterns.vector.lower_masked_transfers";
        /// A mask becomes masks of rows.
        LowerMasks "transform.apply_patterns.vector.lower_masks";
        /// An outer product becomes multiply-adds of rows.
        LowerOuterProduct "transform.apply_patterns.vector.lower_outerproduct";
        /// A shape cast becomes extractions and insertions.
        LowerShapeCast "transform.apply_patterns.vector.lower_shape_cast";
        /// A sum of products becomes a contraction, which absorbs broadcasts and transpositions.
        ReductionToContract "transform.apply_patterns.vector.reduction_to_contract";
        /// A transfer leaves its permutation and its repeats to a transposition and a broadcast.
        TransferPermutationPatterns "transform.apply_patterns.vector.transfer_permutation_patterns";
    }

    /// An allocation that is freed in its own block moves to the stack, if it has fewer bytes than the limit.
    op AllocToAlloca "transform.apply_patterns.memref.alloc_to_alloca" () {
        properties: (size_limit: Int64?);
        format: "(`size_limit` `(` $size_limit^ `)`)? attr-dict";
    }

    /// Slices and reshapes of an empty tensor become empty tensors.
    op FoldTensorEmpty "transform.apply_patterns.tensor.fold_tensor_empty" () {
        properties: (fold_single_use_only: Bool = false);
        format: "attr-dict";
    }

    /// Lowers contractions.
    op LowerContraction "transform.apply_patterns.vector.lower_contraction" () {
        properties: (lowering_strategy: ContractionStrategy = ContractionStrategy::OuterProduct);
        format: "(`lowering_strategy` `=` $lowering_strategy^)? attr-dict";
    }

    /// Lowers reductions of several dimensions.
    op LowerMultiReduction "transform.apply_patterns.vector.lower_multi_reduction" () {
        properties: (lowering_strategy: ReductionStrategy = ReductionStrategy::InnerParallel);
        format: "(`lowering_strategy` `=` $lowering_strategy^)? attr-dict";
    }

    /// Transfers that are in bounds become loads and stores.
    op LowerTransfer "transform.apply_patterns.vector.lower_transfer" () {
        properties: (max_transfer_rank: Int64 = 1);
        format: "(`max_transfer_rank` `=` $max_transfer_rank^)? attr-dict";
    }

    /// Lowers transpositions.
    op LowerTranspose "transform.apply_patterns.vector.lower_transpose" () {
        properties: (lowering_strategy: TransposeStrategy = TransposeStrategy::Elements, avx2_lowering_strategy: Bool = false);
        format: "oilist(`lowering_strategy` `=` $lowering_strategy | `avx2_lowering_strategy` `=` $avx2_lowering_strategy) attr-dict";
    }

    /// Transfers of a high rank become loops over transfers of a lower one.
    op TransferToScf "transform.apply_patterns.vector.transfer_to_scf" () {
        properties: (max_transfer_rank: Int64 = 1, full_unroll: Bool = false);
        format: "oilist(`max_transfer_rank` `=` $max_transfer_rank | `full_unroll` `=` $full_unroll) attr-dict";
    }
}
