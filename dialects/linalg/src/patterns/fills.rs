//! Ops on a filled tensor, which can be fills themselves.

use purlin_affine::apply;
use purlin_interfaces::{CompareSlices, Mixed, Slice, Syntactic, reify_sizes, require, sizes_of};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Context, Ir, Op, Rewriter, Value, Values};
use purlin_passes::PatternSet;
use purlin_shaped::rebuild;
use purlin_tensor as tensor;

use crate::Structured;
use crate::ops::*;

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, extract_of_fill);
    set.add_for(ctx, &[tensor::ExpandShape::DEF, tensor::CollapseShape::DEF, tensor::Concat::DEF], rearranged_fills);
    set.add_for(ctx, &[CopyElements::DEF, Transpose::DEF, Pack::DEF], moved_fill);
    set.add(ctx, copy_over_fill);
    set.add(ctx, pad_of_fill);
    set.add(ctx, insert_pad_into_fill);
}

/// The value and the init of the fill that defines a tensor.
fn filled(ir: &Ir, tensor: Value) -> Option<(Value, Value)> {
    Some((Fill::value_of(ir, tensor)?, tensor.defined_by::<Fill>(ir)?.outputs(ir)[0]))
}

fn are_equal(ir: &Ir, a: Value, b: Value) -> bool {
    a == b || a.constant(ir).is_some_and(|constant| Some(constant) == b.constant(ir))
}

fn replace_with_fill(rw: &mut Rewriter, op: Op, value: Value, init: Value) -> Option<()> {
    let new = Fill::of(rw, value, init).0.result(rw, 0);
    tensor::Cast::replace(rw, op, &[new]);
    Some(())
}

fn extract_of_fill(rw: &mut Rewriter, extract: tensor::Extract) -> Option<()> {
    rw.replace_op(extract.0, &[filled(rw, extract.tensor(rw))?.0]);
    Some(())
}

/// Reshapes or joins the inits, and fills afterwards.
fn rearranged_fills(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (value, _) = filled(rw, op.operand(rw, 0))?;
    let unfilled = |&operand: &Value| match operand.ty(rw).is_tensor(rw) {
        true => filled(rw, operand).filter(|fill| are_equal(rw, fill.0, value)).map(|fill| fill.1),
        false => Some(operand),
    };
    let operands: Values = op.operands(rw).iter().map(unfilled).collect::<Option<_>>()?;
    let init = rebuild(rw, op, &operands, &op.result_types(rw)).result(rw, 0);
    replace_with_fill(rw, op, value, init)
}

fn moved_fill(rw: &mut Rewriter, op: Op) -> Option<()> {
    let ((value, _), init) = (filled(rw, op.operand(rw, 0))?, op.operand(rw, 1));
    require(match op.cast::<Pack>(rw) {
        Some(pack) => pack.padding_value(rw).is_none_or(|padding| are_equal(rw, padding, value)),
        None => Structured(op).only_moves_input(rw),
    })?;
    replace_with_fill(rw, op, value, init)
}

fn copy_over_fill(rw: &mut Rewriter, copy: CopyElements) -> Option<()> {
    let (_, unfilled) = filled(rw, Structured(copy.0).inits(rw)[0])?;
    require(!Structured(copy.0).reads_operand(rw, 1))?;
    rw.set_operand(copy.0, 1, unfilled);
    Some(())
}

fn pad_of_fill(rw: &mut Rewriter, pad: tensor::Pad) -> Option<()> {
    let (value, _) = filled(rw, pad.source(rw)).filter(|fill| pad.uniform_value(rw) == Some(fill.0))?;
    let sizes = reify_sizes(rw, pad.result(rw))?;
    let init = tensor::Empty::of(rw, &sizes, value.ty(rw));
    replace_with_fill(rw, pad.0, value, init)
}

/// Inserts only what is inside the padding, if the destination still holds the padding value there.
fn insert_pad_into_fill(rw: &mut Rewriter, insert: tensor::InsertSlice) -> Option<()> {
    let (pad, slice) = (insert.source(rw).defined_by::<tensor::Pad>(rw)?, insert.slice(rw));
    let low = pad.low_sizes(rw);
    require(low.len() == slice.sizes.len() && slice.strides.iter().all(|stride| stride.constant(rw) == Some(1)))?;
    let mut dest = insert.dest(rw);
    while let Some(earlier) = dest.defined_by::<tensor::InsertSlice>(rw) {
        require(Syntactic.are_disjoint(rw, &earlier.slice(rw), &slice))?;
        dest = earlier.dest(rw);
    }
    require(pad.uniform_value(rw)? == filled(rw, dest)?.0)?;
    let shift =
        |(&low, &offset): (&Mixed, &Mixed)| apply(rw, AffineExpr::Symbol(0) + AffineExpr::Symbol(1), &[low, offset]);
    let offsets = low.iter().zip(&slice.offsets).map(shift).collect();
    let inner = Slice::dense(offsets, sizes_of(rw, pad.source(rw)));
    let new = tensor::InsertSlice::of(rw, pad.source(rw), insert.dest(rw), &inner);
    rw.replace_op_with(insert.0, new);
    Some(())
}
