//! What the ops say about indices, for value bounds. Those take an index to have 64 bits.

use purlin_ir::{Context, Ir, Op};
use purlin_value_bounds::{Condition, Facts, Predicate, Quantity, ValueBounds};

use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn ValueBounds, Binary>(&arithmetic);
    ctx.attach::<dyn ValueBounds, Cast>(&resized);
    ctx.attach::<dyn Predicate, Cmp>(&comparison);
}

fn arithmetic(facts: &mut Facts, op: Op, _: Quantity) {
    if let Some(&operation) = op.def(facts.ir).row() {
        facts.results_from(operation, op.operand(facts.ir, 0), op.operand(facts.ir, 1), false);
    }
}

fn resized(facts: &mut Facts, op: Op, subject: Quantity) {
    let ir = facts.ir;
    facts.is_resized(op.operand(ir, 0), subject.value().ty(ir), op.is::<CastS>(ir));
}

fn comparison(ir: &Ir, op: Op) -> Option<Condition> {
    Condition::of_comparison(ir, Cmp(op).pred(ir), Cmp(op).lhs(ir), Cmp(op).rhs(ir))
}
