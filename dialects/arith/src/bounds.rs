//! What the ops say about integers and conditions, for value bounds.

use purlin_ir::number::IntOperation;
use purlin_ir::{Context, Ir, Op};
use purlin_value_bounds::{Condition, Facts, Predicate, Quantity, ValueBounds};

use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn ValueBounds, Wrapping>(&arithmetic);
    ctx.attach::<dyn ValueBounds, Dividing>(&arithmetic);
    ctx.attach::<dyn ValueBounds, IntBinary>(&arithmetic);
    let resizing = [ExtSI::DEF, ExtUI::DEF, IndexCast::DEF, IndexCastUI::DEF, TruncI::DEF];
    ctx.attach_to::<dyn ValueBounds>(&resizing, &resized);
    ctx.attach::<dyn Predicate, CmpI>(&comparison);
    ctx.attach_to::<dyn Predicate>(&[AndI::DEF, OrI::DEF, XOrI::DEF], &logic);
}

fn arithmetic(facts: &mut Facts, op: Op, subject: Quantity) {
    let ir = facts.ir;
    let (Quantity::Index(_), Some(&operation)) = (subject, op.def(ir).row::<IntOperation>()) else {
        return facts.is(subject.of(op.operand(ir, 0)));
    };
    let no_signed_wrap = op.cast::<Wrapping>(ir).is_some_and(|op| op.overflow_flags(ir).contains(Overflow::NSW));
    facts.results_from(operation, op.operand(ir, 0), op.operand(ir, 1), no_signed_wrap);
}

fn resized(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, source) = (facts.ir, op.operand(facts.ir, 0));
    let keeps_value = op.cast::<TruncI>(ir).is_some_and(|op| op.overflow_flags(ir).contains(Overflow::NSW));
    match subject {
        Quantity::Size(..) if source.ty(ir).is_ranked(ir) => facts.is(subject.of(source)),
        Quantity::Size(..) => {}
        Quantity::Index(_) if keeps_value && Quantity::of_integer(ir, source).is_some() => facts.is(source),
        Quantity::Index(result) => {
            facts.is_resized(source, result.ty(ir), !op.is::<ExtUI>(ir) && !op.is::<IndexCastUI>(ir));
        }
    }
}

fn comparison(ir: &Ir, op: Op) -> Option<Condition> {
    let op = CmpI(op);
    Condition::of_comparison(ir, op.predicate(ir).comparison(), op.lhs(ir), op.rhs(ir))
}

fn logic(ir: &Ir, op: Op) -> Option<Condition> {
    Condition::of_logic(ir, *op.def(ir).row()?, op.operand(ir, 0), op.operand(ir, 1))
}
