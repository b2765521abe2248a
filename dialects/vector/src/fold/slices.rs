//! Strided slices and shuffles.

use purlin_interfaces::{Fold, Folded, require};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Shape, Value};
use purlin_passes::PatternSet;
use purlin_shaped::{conversion_types, start_of_chain};

use super::constants::{COPIED_VECTOR_CONSTANT, fold_rearranged, fold_uniform};
use super::{rearrange_splat, replace};
use crate::*;

pub(super) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, ExtractStridedSlice>(&fold_extraction);
    ctx.attach::<dyn Fold, InsertStridedSlice>(&fold_insertion);
    ctx.attach::<dyn Fold, Shuffle>(&fold_shuffle);
    PatternSet::register_folds(ctx, |set, ctx| set.add(ctx, slice_of_inserted_block));
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add_for(ctx, &[ExtractStridedSlice::DEF, InsertStridedSlice::DEF, Shuffle::DEF], rearrange_splat);
        set.add(ctx, slice_of_broadcast);
        set.add(ctx, contiguous_slice_to_extraction);
        set.add(ctx, shuffle_to_interleave);
        set.add(ctx, shuffle_of_one_scalar);
    });
}

fn fold_extraction(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let (from, to) = conversion_types(ir, op);
    if from == to {
        return Some(op.operand(ir, 0).into());
    }
    fold_uniform(ir, op, constants[0]).or_else(|| fold_rearranged(ir, op, constants))
}

fn fold_insertion(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let view = InsertStridedSlice(op);
    let (value, dest) = (view.value(ir), view.dest(ir));
    if value.ty(ir) == dest.ty(ir) {
        return Some(value.into());
    }
    if value
        .defined_by::<ExtractStridedSlice>(ir)
        .is_some_and(|slice| slice.source(ir) == dest && slice.start(ir) == view.offsets(ir))
    {
        return Some(dest.into());
    }
    require(constants.iter().flatten().all(|constant| constant.as_dense(ir).is_some()))?;
    require(dest.only_use(ir).is_some() || COPIED_VECTOR_CONSTANT.allows(dest.ty(ir).element_count(ir)? as usize))?;
    fold_rearranged(ir, op, constants)
}

fn fold_shuffle(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let (view, ty) = (Shuffle(op), op.result(ir, 0).ty(ir));
    let first_rows = *view.v1(ir).ty(ir).shape(ir).first()?;
    for (operand, first) in [(view.v1(ir), 0), (view.v2(ir), first_rows)] {
        if operand.ty(ir) == ty && view.mask(ir).iter().zip(first..).all(|(&row, own)| row == own) {
            return Some(operand.into());
        }
    }
    fold_rearranged(ir, op, constants)
}

/// Whether an insertion writes none of the block of `sizes` at `start`.
pub(super) fn misses_block(ir: &Ir, insertion: InsertStridedSlice, start: &[i64], sizes: &[i64]) -> bool {
    let written = insertion.offsets(ir).into_iter().zip(insertion.sizes(ir));
    written.zip(start.iter().zip(sizes)).any(|((from, count), (&at, &size))| at + size <= from || from + count <= at)
}

/// The nearest insertion before `vector` that writes any of a block, and where the block starts in what it inserts,
/// if it writes all of the block.
pub(super) fn inserted_block(ir: &Ir, vector: Value, start: &[i64], sizes: &[i64]) -> Option<(Value, Shape)> {
    let insertion = |value: Value| value.defined_by::<InsertStridedSlice>(ir);
    let before = |value| insertion(value).filter(|&it| misses_block(ir, it, start, sizes)).map(|it| it.dest(ir));
    let insertion = insertion(start_of_chain(vector, before)?)?;
    let relative: Shape = start.iter().zip(insertion.offsets(ir)).map(|(at, offset)| at - offset).collect();
    let mut sides = relative.iter().zip(sizes).zip(insertion.sizes(ir));
    sides.all(|((&at, &size), count)| at >= 0 && at + size <= count).then(|| (insertion.value(ir), relative.clone()))
}

fn slice_of_inserted_block(rw: &mut Rewriter, slice: ExtractStridedSlice) -> Option<()> {
    let ty = slice.result(rw).ty(rw);
    let (block, mut start) = inserted_block(rw, slice.source(rw), &slice.start(rw), ty.shape(rw))?;
    require(block.ty(rw).rank(rw) == ty.rank(rw))?;
    start.truncate(slice.offsets(rw).len());
    slice.set_source(rw, block);
    slice.set_offsets(rw, start);
    Some(())
}

/// A block of a broadcast is a broadcast of a block of its source.
fn slice_of_broadcast(rw: &mut Rewriter, slice: ExtractStridedSlice) -> Option<()> {
    let (source, ty) = (slice.source(rw).defined_by::<Broadcast>(rw)?.source(rw), slice.result(rw).ty(rw));
    let (from, start) = (source.ty(rw), slice.start(rw));
    require(from.rank(rw) > 0)?;
    let sides = dimensions(rw, from).zip(ty.rank(rw) - from.rank(rw)..);
    let side = |(size, dim): (Dimension, usize)| if size == UNIT { (0, 1) } else { (start[dim], ty.shape(rw)[dim]) };
    let (offsets, sizes): (Shape, Shape) = sides.map(side).unzip();
    replace(rw, slice, |rw| {
        let block = ExtractStridedSlice::of(rw, source, &offsets, &sizes);
        Broadcast::to(rw, ty, block)
    })
}

/// A block that has one index in each of its first dimensions, and is whole in the others, is an extraction.
fn contiguous_slice_to_extraction(rw: &mut Rewriter, slice: ExtractStridedSlice) -> Option<()> {
    let (from, to) = conversion_types(rw, slice.0);
    let shape = to.shape(rw);
    let last_cut = (0..shape.len()).rfind(|&dim| shape[dim] != from.shape(rw)[dim])?;
    let units = shape.iter().take_while(|&&size| size == 1).count();
    let indexed = units.min(slice.offsets(rw).len());
    require(!is_scalable(rw, from) && last_cut < indexed && indexed < shape.len())?;
    replace(rw, slice, |rw| {
        let part = Extract::of(rw, slice.source(rw), &slice.start(rw)[..indexed]);
        ShapeCast::to(rw, to, part)
    })
}

fn shuffle_to_interleave(rw: &mut Rewriter, shuffle: Shuffle) -> Option<()> {
    let (first, second) = (shuffle.v1(rw), shuffle.v2(rw));
    let length = first.ty(rw).element_count(rw).filter(|_| first.ty(rw).rank(rw) <= 1)?;
    require(
        first.ty(rw) == second.ty(rw)
            && shuffle.mask(rw).iter().copied().eq((0..length).flat_map(|row| [row, length + row])),
    )?;
    replace(rw, shuffle, |rw| Interleave::build(rw, first, second).result(rw))
}

fn shuffle_of_one_scalar(rw: &mut Rewriter, shuffle: Shuffle) -> Option<()> {
    let &[row] = shuffle.mask(rw) else { return None };
    require(shuffle.v1(rw).ty(rw).rank(rw) == 0)?;
    replace(rw, shuffle, |rw| {
        Broadcast::to(rw, shuffle.result(rw).ty(rw), shuffle.0.operand(rw, usize::from(row == 1)))
    })
}
