//! The canonical forms of `pad`.

use purlin_affine::apply;
use purlin_interfaces::{Mixed, MixedList, is_sure_to_follow, require};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Context, Ir, Rewriter, Type, Value};
use purlin_passes::PatternSet;
use purlin_shaped::are_all;
use purlin_shaped::sizes::join;

use crate::ops::*;
use crate::{more_static_source, types};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, pad_by_nothing);
    set.add(ctx, pad_of_cast);
    set.add(ctx, cast_of_pad);
    set.add(ctx, pads_of_different_dims);
    set.add(ctx, constant_pad_sizes);
    set.add(ctx, consecutive_pads);
}

/// Replaces `old` by a pad with its body and attributes.
fn replace_pad(rw: &mut Rewriter, old: Pad, ty: Type, source: Value, low: &[Mixed], high: &[Mixed]) -> Option<()> {
    let new = Pad::with_sizes(rw, ty, source, low, high);
    new.set_nofold(rw, old.nofold(rw));
    rw.set_discardable_dictionary(new.0, old.0.discardable_dictionary(rw));
    rw.move_blocks(old.body(rw), new.body(rw), None);
    Cast::replace(rw, old.0, &[new.result(rw)]);
    Some(())
}

/// The type of `pad`, refined by what this source and these sizes imply.
fn refined_type(ir: &Ir, pad: Pad, source: Value, low: &[Mixed], high: &[Mixed]) -> Option<Type> {
    let ty = pad.result(ir).ty(ir);
    let (shape, low, high) = (source.ty(ir).shape(ir), Mixed::split(low).0, Mixed::split(high).0);
    let implied = types::padded_shape(shape, &low, &high);
    // A size that is not known though all its terms are has overflowed.
    let is_open = |dim: usize| [shape[dim], low[dim], high[dim]].contains(&purlin_ir::DYNAMIC);
    require((0..shape.len()).all(|dim| implied[dim] >= 0 || is_open(dim)))?;
    Some(ty.with_shape(ir, &join(&implied, ty.shape(ir))?))
}

fn pad_by_nothing(rw: &mut Rewriter, pad: Pad) -> Option<()> {
    require(!pad.nofold(rw) && are_all(rw, &pad.low_sizes(rw), 0) && are_all(rw, &pad.high_sizes(rw), 0))?;
    require(pad.source(rw).ty(rw).has_compatible_shape(rw, pad.result(rw).ty(rw)))?;
    Cast::replace(rw, pad.0, &[pad.source(rw)]);
    Some(())
}

fn pad_of_cast(rw: &mut Rewriter, pad: Pad) -> Option<()> {
    let (source, low, high) = (more_static_source(rw, pad.source(rw))?, pad.low_sizes(rw), pad.high_sizes(rw));
    replace_pad(rw, pad, refined_type(rw, pad, source, &low, &high)?, source, &low, &high)
}

fn cast_of_pad(rw: &mut Rewriter, pad: Pad) -> Option<()> {
    let cast = pad.result(rw).only_use(rw)?.user(rw).cast::<Cast>(rw)?;
    let (old, ty) = (pad.result(rw).ty(rw), cast.dest(rw).ty(rw));
    require(ty != old && types::refines(rw, ty, old) && is_sure_to_follow(rw, pad.0, cast.0))?;
    let (low, high) = (pad.low_sizes(rw), pad.high_sizes(rw));
    join(refined_type(rw, pad, pad.source(rw), &low, &high)?.shape(rw), ty.shape(rw))?;
    replace_pad(rw, pad, ty, pad.source(rw), &low, &high)
}

fn constant_pad_sizes(rw: &mut Rewriter, pad: Pad) -> Option<()> {
    let [low, high] = [pad.low_sizes(rw), pad.high_sizes(rw)]
        .map(|list| list.iter().map(|size| size.folded(rw)).collect::<MixedList>());
    let ty = refined_type(rw, pad, pad.source(rw), &low, &high).filter(|&ty| ty != pad.result(rw).ty(rw))?;
    replace_pad(rw, pad, ty, pad.source(rw), &low, &high)
}

fn consecutive_pads(rw: &mut Rewriter, outer: Pad) -> Option<()> {
    let inner = outer.source(rw).defined_by::<Pad>(rw)?;
    require(!outer.nofold(rw) && !inner.nofold(rw) && outer.uniform_value(rw)? == inner.uniform_value(rw)?)?;
    let [high, low] = [Pad::high_sizes, Pad::low_sizes].map(|sizes| {
        let pairs = sizes(outer, rw).into_iter().zip(sizes(inner, rw));
        pairs.map(|(a, b)| apply(rw, AffineExpr::Dim(0) + AffineExpr::Dim(1), &[a, b])).collect::<MixedList>()
    });
    replace_pad(rw, outer, outer.result(rw).ty(rw), inner.source(rw), &low, &high)
}

/// Merges slice, pad, slice, pad into one slice and one pad, if each pair works on dimensions of its own.
fn pads_of_different_dims(rw: &mut Rewriter, second: Pad) -> Option<()> {
    let second_slice = second.source(rw).defined_by::<ExtractSlice>(rw)?;
    let first = second_slice.source(rw).defined_by::<Pad>(rw).filter(|first| !first.nofold(rw))?;
    let source = first.source(rw).defined_by::<ExtractSlice>(rw)?;
    let (early, mut merged) = (source.slice(rw), second_slice.slice(rw));
    let (first_high, mut high, low) = (first.high_sizes(rw), second.high_sizes(rw), second.low_sizes(rw));
    require(early.sizes.len() == high.len() && are_all(rw, &early.strides, 1) && are_all(rw, &merged.strides, 1))?;
    require(are_all(rw, &low, 0) && are_all(rw, &first.low_sizes(rw), 0))?;
    require(first.uniform_value(rw)?.constant(rw)? == second.uniform_value(rw)?.constant(rw)?)?;
    let is_zero = |index: Mixed| index.constant(rw) == Some(0);
    for dim in 0..high.len() {
        if is_zero(high[dim]) && is_zero(merged.offsets[dim]) {
            merged.offsets[dim] = early.offsets[dim];
        } else {
            require(is_zero(first_high[dim]) && is_zero(early.offsets[dim]))?;
        }
        if !is_zero(first_high[dim]) {
            require(merged.sizes[dim].constant(rw) == Some(first.result(rw).ty(rw).shape(rw)[dim]))?;
            (merged.sizes[dim], high[dim]) = (early.sizes[dim], first_high[dim]);
        }
    }
    let slice = ExtractSlice::of(rw, source.source(rw), &merged).result(rw);
    replace_pad(rw, second, second.result(rw).ty(rw), slice, &low, &high)
}
