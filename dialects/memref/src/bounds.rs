//! What the ops say about indices and sizes, for value bounds.

use purlin_ir::{Context, Op};
use purlin_shaped::bounds::{self as shaped, NotNegative};
use purlin_value_bounds::{Facts, Guard, Quantity, ValueBounds};

use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn ValueBounds, Dim>(&shaped::dim);
    ctx.attach::<dyn ValueBounds, Rank>(&shaped::rank);
    ctx.attach::<dyn ValueBounds, ExpandShape>(&shaped::expanded);
    ctx.attach::<dyn ValueBounds, CollapseShape>(&shaped::collapsed);
    ctx.attach_to::<dyn ValueBounds>(&[Cast::DEF, MemorySpaceCast::DEF, AssumeAlignment::DEF], &shaped::same_shape);
    ctx.attach_to::<dyn ValueBounds>(&[Alloc::DEF, Alloca::DEF, SubView::DEF, View::DEF, ReinterpretCast::DEF], &given);
    ctx.attach::<dyn Guard, Allocation>(&NotNegative(|ir, op| Allocation(op).dynamic_sizes(ir).into()));
    ctx.attach::<dyn Guard, SubView>(&NotNegative(shaped::slice_sizes_and_offsets));
}

fn given(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, Quantity::Size(buffer, dim)) = (facts.ir, subject) else { return };
    let reinterpreted = || op.cast::<ReinterpretCast>(ir).map(|view| view.layout(ir).sizes[dim]);
    given_size(ir, buffer, dim).or_else(reinterpreted).into_iter().for_each(|size| facts.is(size));
}
