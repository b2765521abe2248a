//! The sets of patterns that `transform.apply_patterns` can name.

use purlin_fusion::{self as fusion, RankReduction};
use purlin_interfaces::require;
use purlin_ir::{Context, Ir, Op};
use purlin_lowering::vector::{self as lowering, ContractionForm, ReductionForm, TransferLoops, TransposeForm};
use purlin_passes::PatternSet;
use purlin_vector::{self as vector, Rearranging, Transfer};
use purlin_vectorize as vectorize;

use crate::PatternGroup;
use crate::ops::*;

macro_rules! groups {
    ($ctx:ident, |$ir:ident, $op:ident, $set:ident| $($kind:ident => $body:expr,)*) => {$(
        $ctx.attach_to::<dyn PatternGroup>(&[$kind::DEF], &|$ir: &Ir, $op: Op, $set: &mut PatternSet| {
            _ = $op;
            $body
        });
    )*};
}

pub(super) fn register(ctx: &mut Context) {
    groups! { ctx, |ir, op, set|
        DecomposePackUnpack => {
            set.add(ir, |rw, op| purlin_tiling::lower_pack(rw, op, true).ok().map(drop));
            set.add(ir, |rw, op| purlin_tiling::lower_unpack(rw, op, true).ok().map(drop));
        },
        DecomposePad => fusion::add_pad_decomposition(set, ir),
        EraseUnnecessaryInputs => fusion::add_unused_operand_removal(set, ir),
        FoldUnitDimsViaReshapes => fold_unit_dims(set, ir, RankReduction::Reshapes),
        FoldUnitDimsViaSlices => fold_unit_dims(set, ir, RankReduction::Slices),
        TilingCanonicalization => set.extend(ir, &PatternSet::canonical(ir)),
        ExpandStridedMetadata => set.extend(ir, &purlin_lowering::metadata_expansions(ir)),
        FoldMemrefAliasOps => set.extend(ir, &purlin_lowering::alias_folds(ir)),
        ResolveResultDims => purlin_tensor::add_dim_resolution(set, ir),
        ForLoopCanonicalization => purlin_loops::add_loop_canonicalization(set, ir),
        DecomposeConcat => set.add(ir, purlin_tiling::decompose_concat),
        FoldTensorSubsetOps => fusion::add_subset_folds(set, ir),
        FoldSubsetsIntoTransfers => vectorize::add_slice_folds(set, ir),
        MergeConsecutiveSlices => fusion::add_subset_folds(set, ir),
        ReassociativeReshapeFolding => purlin_tiling::add_unit_reshape_folds(set, ir),
        CastAwayLeadingOneDim => vectorize::add_leading_one_removal(set, ir),
        LowerBroadcast => lower_to_rows(set, ir, vector::Broadcast::DEF),
        LowerMaskedTransfers => set.add(ir, lowering::lower_mask),
        LowerMasks => {
            set.add(ir, lowering::mask_to_constant);
            set.add_for(ir, &[vector::CreateMask::DEF, vector::ConstantMask::DEF], lowering::lower_mask_to_rows);
        },
        LowerOuterProduct => set.add(ir, lowering::lower_outer_product),
        LowerShapeCast => lower_to_rows(set, ir, vector::ShapeCast::DEF),
        LowerTranspose => {
            let (strategy, for_avx2) = (LowerTranspose(op).lowering_strategy(ir), LowerTranspose(op).avx2_lowering_strategy(ir));
            set.add(ir, move |rw, op| lowering::lower_transpose(rw, op, transpose_form(rw, op, strategy, for_avx2)));
        },
        ReductionToContract => vectorize::add_contraction_forming(set, ir),
        TransferPermutationPatterns => vectorize::add_permutation_lowering(set, ir),
        FoldTensorEmpty => {
            let (single_use_only, mut folds) = (FoldTensorEmpty(op).fold_single_use_only(ir), PatternSet::default());
            fusion::add_empty_folds(&mut folds, ir);
            let tensor_ops: Vec<_> = ir.op_defs().filter(|def| def.name.starts_with("tensor.")).collect();
            set.add_for(ir, &tensor_ops, move |rw, op| {
                require(!single_use_only || op.operands(rw).first()?.uses(rw).count() == 1)?;
                folds.for_kind(op.kind(rw)).iter().find_map(|it| (it.apply)(rw, op).ok())
            });
        },
        AllocToAlloca => {
            let limit = AllocToAlloca(op).size_limit(ir).map(i64::unsigned_abs).filter(|&it| it != 0);
            set.add(ir, move |rw, op| purlin_tiling::move_to_stack(rw, op, limit));
        },
        LowerContraction => {
            let form = match LowerContraction(op).lowering_strategy(ir) {
                ContractionStrategy::Dot | ContractionStrategy::Intrinsic => ContractionForm::Dot,
                ContractionStrategy::ParallelArith => ContractionForm::Elementwise,
                ContractionStrategy::OuterProduct => ContractionForm::OuterProduct,
            };
            set.add(ir, move |rw, op| lowering::lower_contraction(rw, op, form));
        },
        LowerMultiReduction => {
            let form = match LowerMultiReduction(op).lowering_strategy(ir) {
                ReductionStrategy::InnerParallel => ReductionForm::InnerParallel,
                ReductionStrategy::InnerReduction => ReductionForm::InnerReduction,
            };
            set.add(ir, move |rw, op| lowering::lower_multi_reduction(rw, op, form));
        },
        LowerTransfer => {
            let most = LowerTransfer(op).max_transfer_rank(ir);
            set.add(ir, move |rw, op: Transfer| {
                require(op.vector(rw).ty(rw).rank(rw) as i64 <= most)?;
                lowering::transfer_to_access(rw, op)
            });
        },
        TransferToScf => {
            let (full_unroll, rank) = (TransferToScf(op).full_unroll(ir), TransferToScf(op).max_transfer_rank(ir));
            let how = TransferLoops { full_unroll, target_rank: rank.max(0) as usize, lower_tensors: false, lower_scalable: false };
            set.extend(ir, &how.patterns(ir));
        },
    }
}

/// AVX2 has registers of 8 floats, and `shuffle_16x16` is for the 16 of AVX-512.
fn transpose_form(ir: &Ir, op: vector::Transpose, strategy: TransposeStrategy, for_avx2: bool) -> TransposeForm {
    let has_floats = op.source(ir).ty(ir).element(ir) == purlin_ir::Type::F32;
    match (strategy, lowering::transposed_matrix(ir, op)) {
        (_, Some((4 | 8, 8))) if for_avx2 && has_floats => TransposeForm::Interleavings,
        (TransposeStrategy::Shuffle16x16, Some((16, 16))) => TransposeForm::Interleavings,
        (TransposeStrategy::Shuffle | TransposeStrategy::Shuffle16x16, _) => TransposeForm::Shuffle,
        (TransposeStrategy::Elements | TransposeStrategy::Intrinsic, _) => TransposeForm::Elements,
    }
}

fn fold_unit_dims(set: &mut PatternSet, ctx: &Context, by: RankReduction) {
    fusion::add_unit_dim_removal(set, ctx, by);
    fusion::add_unit_dim_cleanup(set, ctx, by);
}

fn lower_to_rows(set: &mut PatternSet, ctx: &Context, def: &'static purlin_ir::OpDef) {
    set.add_for(ctx, &[def], |rw, op| lowering::rearrange_rows(rw, op.cast::<Rearranging>(rw)?));
}
