//! Reductions and scans along several dimensions. Each element is combined in the order of the original op.

use purlin_ir::{Rewriter, Value};
use purlin_vector::*;

use super::{assemble, masked, replace, unrollable};

/// Which dimensions of a reduction stay in vector lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReductionForm {
    /// Those of the result, so that the reduction becomes elementwise ops.
    #[default]
    InnerParallel,
    /// The last reduced one, so that it becomes a `vector.reduction` of each row.
    InnerReduction,
}

purlin_ir::option_choices!(ReductionForm { "inner-parallel" => InnerParallel, "inner-reduction" => InnerReduction });

/// Lowers a `vector.multi_reduction`. If `form` would unroll a scalable dimension, the other one is used.
pub fn lower_multi_reduction(rw: &mut Rewriter, op: MultiReduction, form: ReductionForm) -> Option<()> {
    let (source, acc, kind, flags) = (op.source(rw), op.acc(rw), op.kind(rw), op.reduced(rw));
    kind.op_for(rw, source.ty(rw).element(rw))?;
    let (reduced, kept): (Vec<i64>, Vec<i64>) = (0..flags.len() as i64).partition(|&dim| flags[dim as usize]);
    let sizes = |dims: &[i64]| unrollable(dims.iter().map(|&dim| dimension(rw, source.ty(rw), dim as usize)));
    let elementwise = sizes(&reduced).filter(|_| !kept.is_empty());
    let by_rows = reduced.split_last().and_then(|(_, outer)| sizes(&[&kept, outer].concat()));
    let is_elementwise = elementwise.is_some() && (form == ReductionForm::InnerParallel || by_rows.is_none());
    let (counts, order) =
        if is_elementwise { (elementwise?, [reduced, kept.clone()]) } else { (by_rows?, [kept.clone(), reduced]) };

    let MaybeMasked { root, mask } = MaybeMasked::enter(rw, op.0);
    let [source, mask] = [Some(source), mask].map(|value| value.map(|value| Transpose::of(rw, value, &order.concat())));
    let combine = |rw: &mut Rewriter, total: Value, position: &[i64]| {
        let [part, mask] = [source, mask].map(|value| value.map(|value| Extract::of(rw, value, position)));
        let part = part.expect("there is a source");
        if is_elementwise {
            let combined = kind.build(rw, total, part);
            return masked(rw, mask, combined, total);
        }
        let reduction = Reduction::build(rw, part, Some(total), kind).0;
        Mask::apply(rw, reduction, mask).result(rw, 0)
    };
    let result = if is_elementwise || kept.is_empty() {
        indices_of(&counts).fold(acc, |total, position| combine(rw, total, &position))
    } else {
        let (outer, inner) = counts.split_at(kept.len());
        assemble(rw, acc.ty(rw), outer, |rw, place| {
            let start = Extract::of(rw, acc, place);
            indices_of(inner).fold(start, |total, position| combine(rw, total, &[place, &position].concat()))
        })
    };
    replace(rw, root, &[result])
}

/// Lowers a `vector.scan` to elementwise ops on the slices along its dimension.
pub fn lower_scan(rw: &mut Rewriter, op: Scan) -> Option<()> {
    let (source, along, ty) = (op.source(rw), op.reduction_dim(rw), op.source(rw).ty(rw));
    op.kind(rw).op_for(rw, ty.element(rw))?;
    let length = unrollable([dimension(rw, ty, along as usize)])?;
    let order: Vec<i64> = [along].into_iter().chain((0..ty.rank(rw) as i64).filter(|&dim| dim != along)).collect();
    let (slices, initial, lag) =
        (Transpose::of(rw, source, &order), op.initial_value(rw), i64::from(!op.inclusive(rw)));
    let mut total = if ty.rank(rw) == 1 { Extract::of(rw, initial, &[]) } else { initial };
    let running = assemble(rw, slices.ty(rw), &length, |rw, at| {
        if at[0] >= lag {
            let slice = Extract::of(rw, slices, &[at[0] - lag]);
            total = if at[0] == 0 { slice } else { op.kind(rw).build(rw, total, slice) };
        }
        total
    });
    let results = [Transpose::of(rw, running, &inverse(&order)), Broadcast::to(rw, initial.ty(rw), total)];
    replace(rw, op, &results)
}
