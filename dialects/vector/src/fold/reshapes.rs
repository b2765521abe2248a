//! Broadcasts, shape casts, transpositions and bit casts.

use purlin_interfaces::{Fold, Folded, require};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Shape, Type, Value};
use purlin_passes::PatternSet;
use purlin_shaped::conversion_types;

use super::constants::fold_uniform;
use super::{bitcast_row, rearrange_splat, replace};
use crate::*;

pub(super) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, Broadcast>(&fold_broadcast);
    ctx.attach::<dyn Fold, ShapeCast>(&fold_shape_cast);
    ctx.attach::<dyn Fold, Transpose>(&fold_transpose);
    ctx.attach::<dyn Fold, BitCast>(&fold_bitcast);
    PatternSet::register_folds(ctx, |set, ctx| {
        set.add(ctx, merge_broadcasts);
        set.add(ctx, broadcast_past_shape_cast);
        set.add(ctx, merge_shape_casts);
        set.add(ctx, merge_bitcasts);
    });
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, shape_cast_of_broadcast);
        set.add(ctx, transpose_of_shape_cast);
        set.add(ctx, merge_transpositions);
        set.add_for(ctx, &[Transpose::DEF], rearrange_splat);
        set.add(ctx, transpose_of_broadcast);
    });
}

fn unchanged(ir: &Ir, op: Op) -> Option<Folded> {
    let (from, to) = conversion_types(ir, op);
    (from == to).then(|| op.operand(ir, 0).into())
}

fn fold_broadcast(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    unchanged(ir, op).or_else(|| fold_uniform(ir, op, constants[0]))
}

fn fold_shape_cast(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let reshaped = || constants[0]?.reshaped(ir, op.result(ir, 0).ty(ir)).map(Folded::Attr);
    unchanged(ir, op).or_else(|| fold_uniform(ir, op, constants[0])).or_else(reshaped)
}

fn fold_transpose(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    fold_uniform(ir, op, constants[0]).or_else(|| unchanged(ir, op).filter(|_| Transpose(op).keeps_order(ir)))
}

/// A splat stays one when whole elements are joined into wider ones.
fn fold_bitcast(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let joined = || {
        let (from, to) = conversion_types(ir, op);
        let (narrow, wide) = (from.element(ir).bit_width(ir)?, to.element(ir).bit_width(ir)?);
        require(narrow < wide && wide.checked_rem(narrow)? == 0)?;
        let row = vec![constants[0]?.as_splat(ir)?; (wide / narrow) as usize];
        Some(Attr::splat(ir, to, bitcast_row(ir, &row, to.element(ir))?.pop()?).into())
    };
    unchanged(ir, op).or_else(joined)
}

fn merge_broadcasts(rw: &mut Rewriter, outer: Broadcast) -> Option<()> {
    outer.set_source(rw, outer.source(rw).defined_by::<Broadcast>(rw)?.source(rw));
    Some(())
}

fn merge_bitcasts(rw: &mut Rewriter, outer: BitCast) -> Option<()> {
    outer.set_source(rw, outer.source(rw).defined_by::<BitCast>(rw)?.source(rw));
    Some(())
}

/// Whether two shapes differ only in leading dimensions of size one.
fn differ_in_leading_units(ir: &Ir, first: Type, second: Type) -> bool {
    let significant = |ty: Type| dimensions(ir, ty).skip_while(|&dim| dim == UNIT);
    significant(first).eq(significant(second))
}

fn broadcast_past_shape_cast(rw: &mut Rewriter, broadcast: Broadcast) -> Option<()> {
    let cast = broadcast.source(rw).defined_by::<ShapeCast>(rw)?;
    let (from, to) = conversion_types(rw, cast.0);
    require(differ_in_leading_units(rw, from, to) && is_broadcastable(rw, from, broadcast.result(rw).ty(rw)))?;
    broadcast.set_source(rw, cast.source(rw));
    Some(())
}

/// The vector whose elements a value has in the same order.
fn reshaped_source(ir: &Ir, value: Value) -> Option<Value> {
    let transposed = || value.defined_by::<Transpose>(ir).filter(|transpose| transpose.keeps_order(ir));
    value.defined_by::<ShapeCast>(ir).map(|cast| cast.source(ir)).or_else(|| Some(transposed()?.source(ir)))
}

fn merge_shape_casts(rw: &mut Rewriter, outer: ShapeCast) -> Option<()> {
    outer.set_source(rw, reshaped_source(rw, outer.source(rw))?);
    Some(())
}

/// The runs of dimensions along which a broadcast repeats or copies, each with its number of indices. Two broadcasts
/// of one source have their elements in the same order exactly when these agree.
fn repeat_pattern(ir: &Ir, from: Type, to: Type) -> Vec<(bool, i64, usize)> {
    let mut runs: Vec<(bool, i64, usize)> = Vec::new();
    let source = dimensions(ir, from).rev().chain(std::iter::repeat(UNIT));
    for ((size, scalable), own) in dimensions(ir, to).rev().zip(source).filter(|(dim, _)| *dim != UNIT) {
        match runs.last_mut() {
            Some((repeats, count, scales)) if *repeats == (own == UNIT) => {
                (*count, *scales) = (count.saturating_mul(size), *scales + usize::from(scalable));
            }
            _ => runs.push((own == UNIT, size, scalable.into())),
        }
    }
    runs
}

fn shape_cast_of_broadcast(rw: &mut Rewriter, cast: ShapeCast) -> Option<()> {
    let source = cast.source(rw).defined_by::<Broadcast>(rw)?.source(rw);
    let (from, (between, to)) = (source.ty(rw), conversion_types(rw, cast.0));
    let pattern = repeat_pattern(rw, from, between);
    if from.is_vector(rw) && pattern.iter().all(|(repeats, ..)| !repeats) {
        return replace(rw, cast, |rw| ShapeCast::to(rw, to, source));
    }
    require(is_broadcastable(rw, from, to) && repeat_pattern(rw, from, to) == pattern)?;
    replace(rw, cast, |rw| Broadcast::to(rw, to, source))
}

fn transpose_of_shape_cast(rw: &mut Rewriter, transpose: Transpose) -> Option<()> {
    let source = transpose.source(rw).defined_by::<ShapeCast>(rw)?.source(rw);
    require(transpose.keeps_order(rw))?;
    replace(rw, transpose, |rw| ShapeCast::to(rw, transpose.result(rw).ty(rw), source))
}

fn merge_transpositions(rw: &mut Rewriter, outer: Transpose) -> Option<()> {
    let inner = outer.source(rw).defined_by::<Transpose>(rw)?;
    let permutation: Shape = outer.permutation(rw).iter().map(|&dim| inner.permutation(rw)[dim as usize]).collect();
    replace(rw, outer, |rw| Transpose::of(rw, inner.source(rw), &permutation))
}

/// A transposition that leaves each dimension that is not a repeat in its place only reorders repeats.
fn transpose_of_broadcast(rw: &mut Rewriter, transpose: Transpose) -> Option<()> {
    let source = transpose.source(rw).defined_by::<Broadcast>(rw)?.source(rw);
    let (from, to, permutation) = (source.ty(rw), transpose.result(rw).ty(rw), transpose.permutation(rw));
    let stays = |(size, dim): (Dimension, usize)| size == UNIT || permutation[dim] == dim as i64;
    require(dimensions(rw, from).zip(to.rank(rw) - from.rank(rw)..).all(stays))?;
    replace(rw, transpose, |rw| Broadcast::to(rw, to, source))
}
