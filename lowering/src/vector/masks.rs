//! Masks as operands, as rows and as comparisons.

use purlin_arith::{AndI, CmpI, CmpIPredicate, Constant, Select};
use purlin_interfaces::{Mixed, MixedList, folded, require};
use purlin_ir::{Attr, Op, Point, Rewriter, Type, Values};
use purlin_vector::*;

use super::{assemble, masked, replace, row_counts};

/// Makes the mask of a `vector.mask` around a transfer or a gather that op's own operand.
pub fn lower_mask(rw: &mut Rewriter, op: Mask) -> Option<()> {
    let (inner, mut mask, passthru) = (op.masked_op(rw)?, op.mask(rw), op.passthru(rw));
    let own = match inner.cast::<Transfer>(rw) {
        Some(transfer) if !transfer.base(rw).ty(rw).element(rw).is_vector(rw) => transfer.mask(rw),
        _ => Some(inner.cast::<Gather>(rw)?.mask(rw)),
    };
    require(passthru.is_none_or(|passthru| passthru.ty(rw).with_element(rw, Type::I1) == mask.ty(rw)))?;
    if let Some(own) = own.filter(|&own| uniform_mask(rw, own) != Some(true)) {
        mask = AndI::build(rw, own, mask).result(rw);
    }
    rw.move_op(inner, Point::Before(op.0));
    rw.set_operand_group(inner, 3, &[mask]);
    let mut results = Values::from_slice(inner.results(rw));
    if let Some(passthru) = passthru {
        results[0] = masked(rw, Some(op.mask(rw)), results[0], passthru);
    }
    replace(rw, op, &results)
}

/// Builds a `vector.create_mask` or a `vector.constant_mask` of rank above 1 from the mask of one row.
pub fn lower_mask_to_rows(rw: &mut Rewriter, op: Op) -> Option<()> {
    let ty = op.result(rw, 0).ty(rw);
    let (counts, bounds) =
        (row_counts(rw, ty).filter(|counts| !counts.is_empty())?, mask_bounds(rw, op.result(rw, 0))?);
    let row_type = part_type(rw, ty, counts.len());
    let (row, clear) =
        (build_mask(rw, row_type, &bounds[counts.len()..]), Constant::of(rw, Attr::splat(rw, row_type, false.into())));
    let whole = assemble(rw, ty, &counts, |rw, position| {
        let mut row = row;
        for (&index, &bound) in position.iter().zip(&bounds) {
            row = match bound {
                Mixed::Static(bound) if index < bound => row,
                Mixed::Static(_) => clear,
                Mixed::Dynamic(bound) => {
                    let index = Constant::index(rw, index);
                    let is_below = CmpI::build(rw, index, bound, CmpIPredicate::Slt).result(rw);
                    Select::build(rw, is_below, row, clear).result(rw)
                }
            };
        }
        row
    });
    replace(rw, op, &[whole])
}

/// Rewrites a mask of rank 0 or 1 as a comparison of each lane's number with the bound.
pub fn mask_to_comparison(rw: &mut Rewriter, op: Op) -> Option<()> {
    let ty = Some(op.result(rw, 0).ty(rw)).filter(|ty| ty.rank(rw) <= 1)?;
    let bounds: MixedList = mask_bounds(rw, op.result(rw, 0))?;
    let (bound, indices) = (bounds[0].materialize(rw), ty.with_element(rw, Type::INDEX));
    let (lanes, bound) = match ty.rank(rw) {
        0 => (Constant::index(rw, 0), bound),
        _ => (Step::build(rw, indices).result(rw), Broadcast::to(rw, indices, bound)),
    };
    let is_below = CmpI::build(rw, lanes, bound, CmpIPredicate::Slt);
    let is_below = folded(rw, is_below);
    let mask = Broadcast::to(rw, ty, is_below);
    replace(rw, op, &[mask])
}

/// Rewrites a constant mask of fixed size as a constant.
pub fn mask_to_constant(rw: &mut Rewriter, op: purlin_vector::ConstantMask) -> Option<()> {
    let (mask, ty) = (op.0.result(rw, 0), op.0.result(rw, 0).ty(rw));
    let (shape, bounds) =
        (super::unrollable(purlin_vector::dimensions(rw, ty))?, purlin_vector::mask_bounds(rw, mask)?);
    let [off, on] = [0, 1].map(|bit| purlin_ir::Attr::splat_of(rw, ty, bit)?.as_splat(rw));
    let is_set = |index: &[i64]| {
        bounds.iter().enumerate().all(|(dim, bound)| bound.constant(rw) > Some(index.get(dim).copied().unwrap_or(0)))
    };
    let lanes = purlin_vector::indices_of(&shape).map(|index| if is_set(&index) { on.clone() } else { off.clone() });
    let lanes = purlin_ir::Attr::dense_from_scalars(rw, ty, lanes.collect::<Option<Vec<_>>>()?);
    let constant = purlin_arith::Constant::of(rw, lanes);
    super::replace(rw, op, &[constant])
}
