//! What the ops say about indices and sizes, for value bounds.

use purlin_ir::{Context, Op};
use purlin_value_bounds::{Facts, Quantity, ValueBounds};

use crate::{Index, Structured};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn ValueBounds, Index>(&loop_position);
}

fn loop_position(facts: &mut Facts, op: Op, _: Quantity) {
    let Some(parent) = op.enclosing::<Structured>(facts.ir) else { return };
    let (operand, dim) = parent.loop_sources(facts.ir)[Index(op).dim(facts.ir) as usize];
    let extent = facts.size(operand, dim);
    facts.counts(0.into(), &[extent], &1.into());
}
