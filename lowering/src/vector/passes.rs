//! The passes, and the sets of patterns behind them.

use purlin_interfaces::require;
use purlin_ir::affine::AffineExpr;
use purlin_ir::pass::{PassDef, PassOptions};
use purlin_ir::{Context, OpView, Rewriter, Traits};
use purlin_passes::{PatternSet, pattern_pass};
use purlin_vector::*;

use super::*;

/// How transfers become loops.
#[derive(Clone, Copy, Debug, PassOptions)]
pub struct TransferLoops {
    /// Unroll the loops.
    pub full_unroll: bool,
    /// The highest rank of a transfer that stays.
    #[option(default = "1")]
    pub target_rank: usize,
    /// Also lower transfers on tensors.
    pub lower_tensors: bool,
    /// Also lower a transfer of several dimensions whose first is scalable, to a loop that carries the vector.
    pub lower_scalable: bool,
}

impl TransferLoops {
    /// The patterns of `--convert-vector-to-scf`.
    pub fn patterns(self, ctx: &Context) -> PatternSet {
        let mut patterns = PatternSet::default();
        patterns.add(ctx, move |rw, op| order_last_dimensions(rw, op).or_else(|| self.lower(rw, op)));
        patterns.add(ctx, lower_print);
        patterns
    }

    fn lower(self, rw: &mut Rewriter, op: Transfer) -> Option<()> {
        let (base, ty) = (op.base(rw).ty(rw), op.vector(rw).ty(rw));
        let (rank, is_memref) = (ty.rank(rw), base.is_memref(rw));
        let is_scattered = is_memref && !(op.permutation_map(rw).is_minor_identity() && base.has_unit_inner_stride(rw));
        require((self.lower_tensors || is_memref) && (rank > self.target_rank || rank == 1 && is_scattered))?;
        require(self.lower_scalable || rank == 1 || !dimension(rw, ty, 0).1)?;
        let least_rank = if self.full_unroll { self.target_rank } else { self.target_rank.max(1) };
        let in_loops = (!self.full_unroll).then(|| transfer_to_loops(rw, op, least_rank)).flatten();
        let nested = in_loops.or_else(|| unroll_transfer(rw, op, least_rank));
        nested.or_else(|| peel_transfer(rw, op, self.full_unroll && rank > self.target_rank))
    }
}

/// Takes the permutation and the leading repeats out of a transfer that is then one along the base's last dimensions.
fn order_last_dimensions(rw: &mut Rewriter, op: Transfer) -> Option<()> {
    let map = op.permutation_map(rw);
    let outermost = map.results().iter().filter_map(AffineExpr::as_dim).min().unwrap_or(map.num_dims());
    let skipped: Vec<usize> = (outermost..map.num_dims()).filter(|&dim| map.result_of_dim(dim).is_none()).collect();
    if skipped.is_empty() {
        return purlin_vectorize::order_dimensions(rw, op);
    }
    // A write gets a dimension of size 1 for each that it skips.
    require(op.is_write(rw) && !op.is_masked(rw) && transfers::is_plain(rw, op))?;
    let (mut access, ty) = (op.access(rw), op.vector(rw).ty(rw));
    access.map = map.with_results(skipped.iter().map(|&dim| AffineExpr::dim(dim)).chain(map.results().iter().cloned()));
    access.in_bounds.splice(..0, skipped.iter().map(|_| true));
    let ty = vector_of(rw, skipped.iter().map(|_| UNIT).chain(dimensions(rw, ty)), ty.element(rw));
    let vector = Broadcast::to(rw, ty, op.vector(rw));
    let write = op.rebuild(rw, Some(vector), ty, &access);
    rw.replace_op_with(op.0, write.0);
    Some(())
}

/// The patterns that take every vector op of fixed size down to scalars, loops, and simple ops on one row: elementwise
/// ones, broadcasts of a scalar, shuffles, bit casts, lists of elements, steps, loads and stores.
///
/// Masked loads and stores and reductions of one row stay, unless `scalarizes`. A vector of another rank is left only
/// as a constant, and between `vector.insert`, `vector.extract` and control flow.
pub fn row_lowerings(ctx: &Context, scalarizes: bool) -> PatternSet {
    let mut patterns = PatternSet::default();
    patterns.add(ctx, lower_mask);
    patterns.add(ctx, |rw, op| lower_contraction(rw, op, ContractionForm::OuterProduct));
    patterns.add(ctx, lower_outer_product);
    patterns.add(ctx, |rw, op| lower_multi_reduction(rw, op, natural_form(rw, op)));
    patterns.add(ctx, lower_scan);
    patterns.add_for(ctx, &[CreateMask::DEF, ConstantMask::DEF], |rw, op| {
        lower_mask_to_rows(rw, op).or_else(|| mask_to_comparison(rw, op))
    });
    patterns.add(ctx, |rw, op: Transfer| {
        let as_access = (op.vector(rw).ty(rw).rank(rw) == 1).then(|| transfer_to_access(rw, op)).flatten();
        as_access.or_else(|| peel_transfer(rw, op, true))
    });
    patterns.add(ctx, |rw, op: Rearranging| rearrange_rows(rw, op).or_else(|| rows::row_op_to_shuffle(rw, op)));
    let by_rows = ctx.op_defs().filter(|def| def.traits.contains(Traits::ELEMENTWISE)).chain([
        BitCast::DEF,
        Load::DEF,
        Store::DEF,
    ]);
    patterns.add_for(ctx, &by_rows.chain(LaneAccess::DEFS.iter().copied()).collect::<Vec<_>>(), apply_to_rows);
    patterns.add(ctx, move |rw, op: LaneAccess| {
        require(scalarizes || op.is_packed(rw) || op.offsets(rw).is_some())?;
        access_lanes_in_loop(rw, op)
    });
    patterns.add(ctx, move |rw, op: Reduction| {
        require(scalarizes || Mask::around(rw, op.0).is_some() || op.source(rw).ty(rw).rank(rw) == 0)?;
        reduction_to_scalars(rw, op)
    });
    patterns.add(ctx, lower_print);
    patterns
}

/// The form that keeps the last dimension in lanes, and so needs no transposition of it.
fn natural_form(rw: &Rewriter, op: MultiReduction) -> ReductionForm {
    if op.reduced(rw).last() == Some(&true) { ReductionForm::InnerReduction } else { ReductionForm::InnerParallel }
}

#[derive(PassOptions)]
struct ReductionOptions {
    /// Or inner-reduction.
    #[option(default = "inner-parallel")]
    lowering_strategy: ReductionForm,
}

#[derive(PassOptions)]
struct RowOptions {
    /// Also turn masked loads and stores, and reductions, into scalar ops.
    scalarize: bool,
}

pub(crate) static PASSES: [PassDef; 5] = [
    PassDef {
        name: "split-vectors-into-rows",
        summary: "Replace each vector of several dimensions by one value for each row, in signatures too",
        anchor: None,
        options: &[],
        build: |_, _| super::row_conversion().into_pass(),
    },
    PassDef {
        name: "convert-vector-to-scf",
        summary: "Lower vector transfers of a high rank, and prints of vectors, to loops",
        anchor: None,
        options: TransferLoops::DECLARED,
        build: |ctx, options| pattern_pass(options.read::<TransferLoops>()?.patterns(ctx)),
    },
    PassDef {
        name: "lower-vector-mask",
        summary: "Turn each vector.mask of a transfer or a gather into that op's mask operand",
        anchor: Some("func.func"),
        options: &[],
        build: |ctx, _| {
            let mut patterns = PatternSet::default();
            patterns.add(ctx, lower_mask);
            pattern_pass(patterns)
        },
    },
    PassDef {
        name: "lower-vector-multi-reduction",
        summary: "Lower vector.multi_reduction to elementwise ops or to reductions of rows",
        anchor: Some("func.func"),
        options: ReductionOptions::DECLARED,
        build: |ctx, options| {
            let (form, mut patterns) = (options.read::<ReductionOptions>()?.lowering_strategy, PatternSet::default());
            patterns.add(ctx, move |rw, op| lower_multi_reduction(rw, op, form));
            pattern_pass(patterns)
        },
    },
    PassDef {
        name: "lower-vectors",
        summary: "Lower every vector op to scalars, loops and simple ops on vectors of rank 1",
        anchor: None,
        options: RowOptions::DECLARED,
        build: |ctx, options| pattern_pass(row_lowerings(ctx, options.read::<RowOptions>()?.scalarize)),
    },
];
