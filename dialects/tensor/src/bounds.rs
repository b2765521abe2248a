//! What the ops say about indices and sizes, for value bounds.

use purlin_interfaces::Mixed;
use purlin_ir::{Context, Op};
use purlin_shaped::bounds::{self as shaped, NotNegative};
use purlin_value_bounds::{Facts, Guard, Quantity, ValueBounds};

use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn ValueBounds, Dim>(&shaped::dim);
    ctx.attach::<dyn ValueBounds, Rank>(&shaped::rank);
    ctx.attach::<dyn ValueBounds, ExpandShape>(&shaped::expanded);
    ctx.attach::<dyn ValueBounds, CollapseShape>(&shaped::collapsed);
    ctx.attach_to::<dyn ValueBounds>(&[Cast::DEF, Bitcast::DEF], &shaped::same_shape);
    ctx.attach_to::<dyn ValueBounds>(&[Empty::DEF, Generate::DEF, Splat::DEF, ExtractSlice::DEF], &given);
    ctx.attach::<dyn Guard, Empty>(&NotNegative(|ir, op| op.operands(ir).into()));
    ctx.attach::<dyn Guard, ExtractSlice>(&NotNegative(shaped::slice_sizes_and_offsets));
    ctx.attach::<dyn ValueBounds, Pad>(&padded);
    ctx.attach::<dyn ValueBounds, Concat>(&concatenated);
}

fn given(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, Quantity::Size(tensor, dim)) = (facts.ir, subject) else { return };
    let operands = op.cast::<Splat>(ir).map_or(op.operands(ir), |splat| splat.dynamic_sizes(ir));
    let sizes = op
        .cast::<ExtractSlice>(ir)
        .map_or_else(|| Mixed::join(tensor.ty(ir).shape(ir), operands), |slice| slice.result_sizes(ir));
    facts.is(sizes[dim]);
}

fn padded(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, op, Quantity::Size(_, dim)) = (facts.ir, Pad(op), subject) else { return };
    let size = facts.size(op.source(ir), dim) + facts.of(op.low_sizes(ir)[dim]) + facts.of(op.high_sizes(ir)[dim]);
    facts.equals(size);
}

fn concatenated(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, op, Quantity::Size(_, dim)) = (facts.ir, Concat(op), subject) else { return };
    let summed = if op.dim(ir) == dim as i64 { op.inputs(ir) } else { &op.inputs(ir)[..1] };
    // Halves keep the expression shallow, however many inputs there are.
    let mut sizes: Vec<_> = summed.iter().map(|&input| facts.size(input, dim)).collect();
    while sizes.len() > 1 {
        sizes = sizes.chunks(2).map(|pair| pair.iter().cloned().sum()).collect();
    }
    facts.equals(sizes.remove(0));
}
