//! Folds, a pattern and a bound. `--canonicalize` and `--sccp` need nothing else of the arithmetic.

use purlin::interfaces::register_materializer;
use purlin::prelude::*;
use purlin::value_bounds::{Facts, Quantity, ValueBounds};

use crate::dialect::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, Binary>(&fold_binary);
    ctx.attach::<dyn Fold, Wrap>(&fold_wrap);
    ctx.attach::<dyn Fold, Lift>(&fold_lift);
    register_materializer(ctx, "toy", |rw, value, ty| {
        let residue = Residue::of(rw, value)?;
        Some(Constant::build(rw, ty, residue).result(rw))
    });
    PatternSet::register_canonical(ctx, |set, ctx| set.add(ctx, merge_constants));
    ctx.attach::<dyn ValueBounds, Lift>(&bound_lift);
}

fn fold_binary(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let (op, is_sum) = (Binary(op), op.is::<Add>(ir));
    match (constants[0].and_then(|lhs| as_residue(ir, lhs)), as_residue(ir, constants[1]?)?) {
        (Some(lhs), rhs) => Some(Residue::get(ir, op.compute(ir, lhs, rhs)).into()),
        (None, 0) => Some(if is_sum { op.lhs(ir).into() } else { Residue::get(ir, 0).into() }),
        (None, 1) if !is_sum => Some(op.lhs(ir).into()),
        _ => None,
    }
}

fn fold_wrap(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    Some(Residue::get(ir, reduce(ir, op, constants[0]?.as_i64(ir)?)).into())
}

fn fold_lift(ir: &Ir, _: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    Some(Attr::int(ir, Type::INDEX, as_residue(ir, constants[0]?)?).into())
}

/// `(x + a) + b` becomes `x + (a + b)` for constants, and likewise for products. The driver keeps constants on the right.
fn merge_constants(rw: &mut Rewriter, outer: Binary) -> Option<()> {
    let inner = outer.lhs(rw).defined_by::<Binary>(rw)?;
    require(inner.op().def(rw) == outer.op().def(rw))?;
    let (x, a) = (inner.lhs(rw), inner.rhs(rw).defined_by::<Constant>(rw)?);
    let b = outer.rhs(rw).defined_by::<Constant>(rw)?;
    let residue = Residue(Residue::get(rw, outer.compute(rw, a.number(rw), b.number(rw))));
    let merged = Constant::build(rw, x.ty(rw), residue).result(rw);
    rw.set_operands(outer.op(), &[x, merged]);
    Some(())
}

fn bound_lift(facts: &mut Facts, op: Op, _: Quantity) {
    let largest = modulus(facts.ir, Lift(op).input(facts.ir)).expect("the op takes a residue") - 1;
    facts.at_least(0.into());
    facts.at_most(largest.into());
}
