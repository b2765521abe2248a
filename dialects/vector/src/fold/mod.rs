//! Folds and canonical forms.
//!
//! An op under a `vector.mask` computes something else than the same op alone, so a rule for an op that can be masked
//! either takes the mask into account or leaves such an op as it is.

mod constants;
mod elements;
mod lanes;
mod masks;
mod memory;
mod positions;
mod reductions;
mod reshapes;
mod slices;

pub use constants::bitcast_row;
pub use masks::vscale_multiple;
use purlin_ir::{Context, Ir, Op, Rewriter, Value};

use crate::{Broadcast, ShapeCast, is_broadcastable};

pub(crate) fn register(ctx: &mut Context) {
    positions::register(ctx);
    reshapes::register(ctx);
    slices::register(ctx);
    elements::register(ctx);
    masks::register(ctx);
    reductions::register(ctx);
    memory::register(ctx);
    lanes::register(ctx);
}

/// Replaces an op by the value that `build` makes.
fn replace(rw: &mut Rewriter, op: impl Into<Op>, build: impl FnOnce(&mut Rewriter) -> Value) -> Option<()> {
    let value = build(rw);
    rw.replace_op(op.into(), &[value]);
    Some(())
}

/// What a value repeats, if it is a broadcast or a shape cast that only adds leading dimensions.
fn broadcast_source(ir: &Ir, value: Value) -> Option<Value> {
    if let Some(cast) = value.defined_by::<ShapeCast>(ir) {
        return Some(cast.source(ir)).filter(|source| is_broadcastable(ir, source.ty(ir), value.ty(ir)));
    }
    Some(value.defined_by::<Broadcast>(ir)?.source(ir))
}

/// The scalar that a broadcast repeats.
fn splat_source(ir: &Ir, value: Value) -> Option<Value> {
    broadcast_source(ir, value).filter(|source| !source.ty(ir).is_vector(ir))
}

/// Any rearrangement of the repeats of one scalar is a broadcast of that scalar.
fn rearrange_splat(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (scalar, ty) = (splat_source(rw, op.operand(rw, 0))?, op.result(rw, 0).ty(rw));
    purlin_interfaces::require(op.operands(rw).iter().all(|&operand| splat_source(rw, operand) == Some(scalar)))?;
    replace(rw, op, |rw| Broadcast::to(rw, ty, scalar))
}
