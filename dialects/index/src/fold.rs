//! Folds and canonical forms.

use purlin_interfaces::{Fold, Folded, IntRange, folded, require};
use purlin_ir::number::{ApInt, IntComparison, IntOperation, NoWrap};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Traits, Type};
use purlin_passes::PatternSet;

use crate::semantics::{decide, resize};
use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, Binary>(&binary);
    ctx.attach::<dyn Fold, Cast>(&cast);
    ctx.attach::<dyn Fold, Cmp>(&compare);
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, group_constants);
        set.add(ctx, compare_difference_with_zero);
    });
}

fn binary(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let (operation, right) = (*op.def(ir).row::<IntOperation>()?, constants[1]?.as_int(ir)?);
    let Some(left) = constants[0].and_then(|left| left.as_int(ir)) else {
        return match operation {
            IntOperation::Add | IntOperation::Sub if right.is_zero() => Some(op.operand(ir, 0).into()),
            IntOperation::Mul if right.is_one() || right.is_zero() => {
                Some(op.operand(ir, right.is_zero().into()).into())
            }
            _ => None,
        };
    };
    let wide = operation.apply(left, right)?;
    let narrow = operation.apply(&left.zext_or_trunc(NARROW), &right.zext_or_trunc(NARROW))?;
    (wide.zext_or_trunc(NARROW) == narrow).then(|| Attr::scalar(ir, Type::INDEX, wide.into()).into())
}

fn cast(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let (value, ty) = (constants[0]?.as_int(ir)?, op.result(ir, 0).ty(ir));
    let result = resize(ir, op, value, ty.bit_width(ir)?);
    require(ty == Type::INDEX || result == resize(ir, op, &value.zext_or_trunc(NARROW), result.width()))?;
    Some(Attr::scalar(ir, ty, result.into()).into())
}

/// Decides a comparison of a constant with another, or with a minimum or maximum that has a constant operand.
fn compare(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    use IntOperation::*;
    let cmp = Cmp(op);
    if cmp.lhs(ir) == cmp.rhs(ir) {
        return Some(Attr::bool(cmp.pred(ir).is_reflexive()).into());
    }
    let exactly = |constant: Option<Attr>, width| Some(IntRange::constant(ApInt::new(width, constant?.as_i64(ir)?)));
    let clamped = |width| {
        let clamp = cmp.lhs(ir).defined_by::<Binary>(ir)?;
        let operation = clamp.0.def(ir).row::<IntOperation>().filter(|row| matches!(row, MinS | MinU | MaxS | MaxU))?;
        Some(operation.range(&IntRange::full(width), &exactly(clamp.rhs(ir).constant(ir), width)?, NoWrap::default()))
    };
    let ranges =
        |width| Some([exactly(constants[0], width).or_else(|| clamped(width))?, exactly(constants[1], width)?]);
    decide(cmp.pred(ir), ranges(WIDE)?.each_ref(), ranges(NARROW)?.each_ref()).map(|answer| Attr::bool(answer).into())
}

/// `(x + 1) + 2` is `x + (1 + 2)`. Each commutative op is also associative.
fn group_constants(rw: &mut Rewriter, outer: Binary) -> Option<()> {
    let def = outer.0.def(rw);
    let inner = outer.lhs(rw).defined_by::<Binary>(rw).filter(|inner| inner.0.def(rw) == def)?;
    let (x, first, second) = (inner.lhs(rw), inner.rhs(rw), outer.rhs(rw));
    require(def.traits.contains(Traits::COMMUTATIVE) && first.constant(rw).is_some() && second.constant(rw).is_some())?;
    binary(rw, outer.0, &[first.constant(rw), second.constant(rw)])?;
    let constants = Binary::build(rw, def, first, second);
    let constant = folded(rw, constants);
    rw.set_operands(outer.0, &[x, constant]);
    Some(())
}

/// `x - y == 0` is `x == y`. An order cannot be read off a difference, which may wrap around.
fn compare_difference_with_zero(rw: &mut Rewriter, cmp: Cmp) -> Option<()> {
    require(matches!(cmp.pred(rw), IntComparison::Eq | IntComparison::Ne))?;
    let zero = cmp.0.operands(rw).iter().rposition(|operand| operand.constant_int(rw) == Some(0))?;
    let difference = cmp.0.operand(rw, 1 - zero).defined_by::<Sub>(rw)?;
    rw.set_operands(cmp.0, &[difference.0.0.operand(rw, 1 - zero), difference.0.0.operand(rw, zero)]);
    Some(())
}
