//! Reductions of one element, and sums that a contraction can absorb.

use purlin_arith::{AddF, AddI, FastMath, Select};
use purlin_interfaces::require;
use purlin_ir::number::Scalar;
use purlin_ir::{Context, Op, Rewriter, Type, Value};
use purlin_passes::PatternSet;

use super::replace;
use crate::*;

pub(super) fn register(ctx: &mut Context) {
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, reduce_one_element);
        set.add(ctx, reduce_unit_dimensions);
        set.add_for(ctx, &[AddI::DEF, AddF::DEF], accumulate_in_contraction);
    });
}

/// A vector without dimensions of size one, as a vector of type `ty` or as its only element.
fn squeezed(rw: &mut Rewriter, vector: Value, ty: Type) -> Value {
    if ty.is_vector(rw) {
        ShapeCast::to(rw, ty, vector)
    } else {
        Extract::of(rw, vector, &vec![0; vector.ty(rw).rank(rw)])
    }
}

fn reduce_one_element(rw: &mut Rewriter, op: Reduction) -> Option<()> {
    let (source, ty, acc) = (op.source(rw), op.result(rw).ty(rw), op.acc(rw));
    require(dimensions(rw, source.ty(rw)).all(|dim| dim == UNIT))?;
    require(if acc.is_some() { op.kind(rw).op_for(rw, ty).is_some() } else { Mask::around(rw, op.0).is_none() })?;
    let MaybeMasked { root, mask } = MaybeMasked::enter(rw, op.0);
    let mask = mask.map(|mask| squeezed(rw, mask, Type::I1));
    let element = squeezed(rw, source, ty);
    let Some(acc) = acc else { return replace(rw, root, |_| element) };
    let combined = op.kind(rw).build(rw, element, acc);
    if ty.is_float(rw) {
        rw.set_attr(combined.defining_op(rw)?, "fastmath", op.0.attr(rw, "fastmath"));
    }
    replace(rw, root, |rw| mask.map_or(combined, |mask| Select::build(rw, mask, combined, acc).result(rw)))
}

fn reduce_unit_dimensions(rw: &mut Rewriter, op: MultiReduction) -> Option<()> {
    let (source, acc, ty) = (op.source(rw), op.acc(rw), op.result(rw).ty(rw));
    require(dimensions(rw, source.ty(rw)).zip(op.reduced(rw)).all(|(dim, is_reduced)| !is_reduced || dim == UNIT))?;
    op.kind(rw).op_for(rw, ty.element(rw))?;
    let MaybeMasked { root, mask } = MaybeMasked::enter(rw, op.0);
    let mask = mask.map(|mask| squeezed(rw, mask, ty.with_element(rw, Type::I1)));
    let elements = squeezed(rw, source, ty);
    let combined = op.kind(rw).build(rw, acc, elements);
    replace(rw, root, |rw| mask.map_or(combined, |mask| Select::build(rw, mask, combined, acc).result(rw)))
}

/// `contract(a, b, 0) + c` is `contract(a, b, c)`. That adds in another order, which floats must allow.
fn accumulate_in_contraction(rw: &mut Rewriter, sum: Op) -> Option<()> {
    require(sum.cast::<AddF>(rw).is_none_or(|sum| sum.fastmath(rw).contains(FastMath::REASSOC)))?;
    let starts_at_zero = |contract: &Contract| {
        let start = contract.acc(rw).constant(rw).and_then(|start| start.as_scalar_or_splat(rw));
        contract.kind(rw) == CombiningKind::Add
            && start.as_ref().map(Scalar::to_bits).is_some_and(|bits| bits.is_zero())
    };
    let side = |side: usize| {
        Some((sum.operand(rw, side).defined_by::<Contract>(rw).filter(starts_at_zero)?, sum.operand(rw, 1 - side)))
    };
    let (contract, addend) = side(0).or_else(|| side(1))?;
    let copy = Contract(rw.clone_op(contract.0, &mut Default::default()));
    copy.set_acc(rw, addend);
    rw.replace_op_with(sum, copy);
    Some(())
}
