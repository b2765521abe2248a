//! The canonical forms of slices.

use purlin_interfaces::{Mixed, Slice, require};
use purlin_ir::{Context, Ir, Rewriter, Shape, Type, Value, Values};
use purlin_passes::PatternSet;
use purlin_shaped::sizes::{known, without_dropped};
use purlin_shaped::{folded_slice, has_constant_operands, may_fit};

use crate::ops::*;
use crate::{Insertion, more_static_source, types};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, constant_extract_operands);
    set.add(ctx, extract_of_cast);
    set.add(ctx, cast_of_extract);
    set.add(ctx, constant_insert_operands);
    set.add(ctx, insert_of_casts);
}

fn fits(ir: &Ir, slice: &Slice, whole: Value) -> bool {
    may_fit(slice, whole.ty(ir).shape(ir))
}

/// `like` with the sizes of `slice` that are not dropped.
fn part_type(ir: &Ir, like: Type, slice: &Slice, dropped: &[bool]) -> Type {
    like.with_shape(ir, &without_dropped::<_, Shape>(&Mixed::split(&slice.sizes).0, dropped))
}

/// Makes the sizes of `slice` static that `part`, the type of its contents, knows.
fn refine_sizes(ir: &Ir, slice: &mut Slice, part: Type, dropped: &[bool]) {
    let kept = slice.sizes.iter_mut().zip(dropped).filter(|(_, dropped)| !**dropped);
    kept.zip(part.shape(ir)).for_each(|((size, _), &typed)| *size = known(typed).map_or(*size, Mixed::Static));
}

fn constant_extract_operands(rw: &mut Rewriter, extract: ExtractSlice) -> Option<()> {
    let source = extract.source(rw);
    let slice = folded_slice(rw, extract.0, source.ty(rw).shape(rw))?;
    let ty = part_type(rw, extract.result(rw).ty(rw), &slice, &extract.dropped_dims(rw));
    let new = ExtractSlice::typed(rw, ty, source, &slice).result(rw);
    Cast::replace(rw, extract.0, &[new]);
    Some(())
}

fn extract_of_cast(rw: &mut Rewriter, extract: ExtractSlice) -> Option<()> {
    let (source, slice) = (more_static_source(rw, extract.source(rw))?, extract.slice(rw));
    require(!has_constant_operands(rw, &slice) && fits(rw, &slice, source))?;
    extract.set_source(rw, source);
    Some(())
}

fn cast_of_extract(rw: &mut Rewriter, cast: Cast) -> Option<()> {
    let (extract, ty) = (cast.source(rw).defined_by::<ExtractSlice>(rw)?, cast.dest(rw).ty(rw));
    require(types::refines(rw, ty, cast.source(rw).ty(rw)))?;
    let mut slice = extract.slice(rw);
    refine_sizes(rw, &mut slice, ty, &extract.dropped_dims(rw));
    require(fits(rw, &slice, extract.source(rw)))?;
    let new = ExtractSlice::typed(rw, ty, extract.source(rw), &slice);
    rw.replace_op_with(cast.0, new);
    Some(())
}

pub(super) fn overwritten_insert(rw: &mut Rewriter, later: InsertSlice) -> Option<()> {
    let earlier = later.dest(rw).defined_by::<InsertSlice>(rw)?;
    require(earlier.source(rw).ty(rw) == later.source(rw).ty(rw) && earlier.slice(rw) == later.slice(rw))?;
    later.set_dest(rw, earlier.dest(rw));
    Some(())
}

fn replace_insertion(rw: &mut Rewriter, old: Insertion, source: Value, dest: Value, slice: &Slice) -> Option<()> {
    let new = Insertion::build(rw, old.0.def(rw), source, dest, slice);
    let results = Values::from_slice(new.0.results(rw));
    Cast::replace(rw, old.0, &results);
    Some(())
}

fn constant_insert_operands(rw: &mut Rewriter, insert: Insertion) -> Option<()> {
    let (source, dest) = (insert.source(rw), insert.dest(rw));
    let slice = folded_slice(rw, insert.0, dest.ty(rw).shape(rw))?;
    let ty = part_type(rw, source.ty(rw), &slice, &insert.dropped_dims(rw));
    // Only insertions may stand in the terminator of a parallel loop.
    let place = if insert.0.is::<ParallelInsertSlice>(rw) { insert.0.parent_op(rw)? } else { insert.0 };
    let source = rw.at(purlin_ir::Point::Before(place), |rw| Cast::to(rw, ty, source));
    replace_insertion(rw, insert, source, dest, &slice)
}

fn insert_of_casts(rw: &mut Rewriter, insert: Insertion) -> Option<()> {
    let (source, dest) = (more_static_source(rw, insert.source(rw)), more_static_source(rw, insert.dest(rw)));
    source.or(dest)?;
    let (source, dest) = (source.unwrap_or(insert.source(rw)), dest.unwrap_or(insert.dest(rw)));
    let mut slice = insert.slice(rw);
    require(!has_constant_operands(rw, &slice))?;
    refine_sizes(rw, &mut slice, source.ty(rw), &insert.dropped_dims(rw));
    require(fits(rw, &slice, dest))?;
    replace_insertion(rw, insert, source, dest, &slice)
}
