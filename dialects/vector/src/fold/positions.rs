//! Extractions and insertions at a position.

use purlin_interfaces::{Fold, Folded, Mixed, MixedList, require};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Type, Value};
use purlin_passes::PatternSet;
use purlin_shaped::start_of_chain;
use purlin_ub::{is_poison, poison};

use super::constants::COPIED_VECTOR_CONSTANT;
use super::slices::inserted_block;
use super::{broadcast_source, replace};
use crate::*;

pub(super) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, Extract>(&fold_extract);
    ctx.attach::<dyn Fold, Insert>(&fold_insert);
    PatternSet::register_folds(ctx, |set, ctx| {
        set.add_for(ctx, &[Extract::DEF, Insert::DEF], make_position_static);
        set.add(ctx, merge_extractions);
        set.add(ctx, extract_past_insertion);
        set.add(ctx, extract_from_broadcast);
        set.add(ctx, extract_from_rearranged);
        set.add(ctx, extract_from_inserted_block);
        set.add(ctx, skip_overwritten_insertion);
    });
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, insert_whole_broadcast);
        set.add(ctx, extract_all_of_shape_cast);
    });
}

/// Where the part at a position starts among the elements of `whole`, if the position is known and inside.
fn first_element(ir: &Ir, whole: Type, position: &[Mixed], constants: &[Option<Attr>]) -> Option<usize> {
    let (mut dynamic, mut start) = (constants.iter(), 0);
    for (dim, &size) in whole.shape(ir).iter().enumerate() {
        let index = match position.get(dim) {
            Some(Mixed::Static(index)) => *index,
            Some(Mixed::Dynamic(_)) => (*dynamic.next()?)?.as_i64(ir)?,
            None => 0,
        };
        require((0..size).contains(&index))?;
        start = start * size as usize + index as usize;
    }
    Some(start)
}

fn fold_extract(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let (source, position, ty) = (Extract(op).source(ir), Extract(op).position(ir), op.result(ir, 0).ty(ir));
    if position.is_empty() && source.ty(ir) == ty {
        return Some(source.into());
    }
    if position.contains(&POISON_INDEX.into()) || constants[0].is_some_and(|constant| is_poison(ir, constant)) {
        return Some(poison(ir).into());
    }
    if let Some(insert) = source.defined_by::<Insert>(ir).filter(|insert| insert.position(ir) == position) {
        return Some(insert.value(ir).into());
    }
    if let Some(whole) = source.defined_by::<FromElements>(ir).filter(|_| !ty.is_vector(ir)) {
        return Some(whole.elements(ir)[first_element(ir, source.ty(ir), &position, &constants[1..])?].into());
    }
    if let Some(uniform) = constants[0]?.as_splat(ir) {
        return Some(Attr::splat(ir, ty, uniform).into());
    }
    let (elements, start) =
        (constants[0]?.as_dense(ir)?, first_element(ir, source.ty(ir), &position, &constants[1..])?);
    Some(match ty.element_count(ir) {
        Some(count) => {
            Attr::dense_from_scalars(ir, ty, (start..start + count as usize).map(|at| elements.get(at))).into()
        }
        None => Attr::scalar(ir, ty, elements.get(start)).into(),
    })
}

fn fold_insert(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let (view, position, ty) = (Insert(op), Insert(op).position(ir), op.result(ir, 0).ty(ir));
    if position.is_empty() && view.value(ir).ty(ir) == ty {
        return Some(view.value(ir).into());
    }
    if position.contains(&POISON_INDEX.into()) {
        return Some(poison(ir).into());
    }
    let (part, whole) = (constants[0]?, constants[1]?.as_dense(ir)?);
    require(
        !is_scalable(ir, ty)
            && purlin_interfaces::is_small_enough_to_fold(ir, ty)
            && (view.dest(ir).only_use(ir).is_some() || COPIED_VECTOR_CONSTANT.allows(ty.element_count(ir)? as usize)),
    )?;
    let part: Vec<_> =
        part.as_dense(ir).map_or_else(|| Some(vec![part.as_scalar(ir)?]), |part| Some(part.iter().collect()))?;
    let start = first_element(ir, ty, &position, &constants[2..])?;
    let element =
        |at: usize| at.checked_sub(start).and_then(|offset| part.get(offset).cloned()).unwrap_or_else(|| whole.get(at));
    Some(Attr::dense_from_scalars(ir, ty, (0..whole.len()).map(element)).into())
}

/// The position is the last operand and the only property of both ops.
fn set_position(rw: &mut Rewriter, op: Op, position: &[Mixed]) {
    let (statics, values) = Mixed::split(position);
    rw.set_operand_group(op, op.def(rw).signature.operands.len() - 1, &values);
    rw.set_property(op, 0, Some(Attr::int_array(rw, Type::I64, &statics)));
}

/// A constant index that is outside its dimension stays an operand, since as a number it would not verify.
fn make_position_static(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (position, whole) = match op.cast::<Insert>(rw) {
        Some(insert) => (insert.position(rw), insert.dest(rw)),
        None => (Extract(op).position(rw), op.operand(rw, 0)),
    };
    let fold = |(&index, &size): (&Mixed, &i64)| index.folded_if(rw, |index| (POISON_INDEX..size).contains(&index));
    let folded: MixedList = position.iter().zip(whole.ty(rw).shape(rw)).map(fold).collect();
    (folded != position).then(|| set_position(rw, op, &folded))
}

fn extract_from(rw: &mut Rewriter, extract: Extract, source: Value, position: &[Mixed]) -> Option<()> {
    extract.set_source(rw, source);
    set_position(rw, extract.0, position);
    Some(())
}

fn merge_extractions(rw: &mut Rewriter, outer: Extract) -> Option<()> {
    let inner = outer.source(rw).defined_by::<Extract>(rw)?;
    let position = [inner.position(rw), outer.position(rw)].concat();
    require(
        position.len() <= inner.source(rw).ty(rw).rank(rw) && position.iter().all(|index| index.as_value().is_none()),
    )?;
    extract_from(rw, outer, inner.source(rw), &position)
}

/// An extraction reads past the insertions that miss it, and from the inserted value of one that it is inside.
fn extract_past_insertion(rw: &mut Rewriter, extract: Extract) -> Option<()> {
    let (source, wanted) = (extract.source(rw), extract.static_position(rw));
    let is_known = |position: &[i64]| position.iter().all(|&index| index >= 0);
    let insertion =
        |vector: Value| vector.defined_by::<Insert>(rw).filter(|insert| is_known(insert.static_position(rw)));
    let misses = |insert: &Insert| insert.static_position(rw).iter().zip(wanted).any(|(written, read)| written != read);
    let before = |vector: Value| insertion(vector).filter(misses).map(|insert| insert.dest(rw));
    require(is_known(wanted))?;
    let origin = start_of_chain(source, before)?;
    if origin != source {
        extract.set_source(rw, origin);
        return Some(());
    }
    let (insert, position) = (insertion(source)?, extract.position(rw));
    let rest = position.get(insert.static_position(rw).len()..).filter(|_| insert.value(rw).ty(rw).is_vector(rw))?;
    extract_from(rw, extract, insert.value(rw), rest)
}

/// A part of a broadcast is a smaller broadcast, or a part of its source.
fn extract_from_broadcast(rw: &mut Rewriter, extract: Extract) -> Option<()> {
    let (source, ty) = (broadcast_source(rw, extract.source(rw))?, extract.result(rw).ty(rw));
    let from = source.ty(rw);
    if from == ty {
        rw.replace_op(extract.0, &[source]);
    } else if ty.is_vector(rw) && is_broadcastable(rw, from, ty) {
        let smaller = Broadcast::build(rw, ty, source);
        rw.replace_op_with(extract.0, smaller);
    } else {
        let (position, indexed) = (extract.position(rw), from.rank(rw).checked_sub(ty.rank(rw))?);
        require(from.is_vector(rw) && from.shape(rw)[indexed..] == *ty.shape(rw))?;
        let kept = position[position.len().checked_sub(indexed)?..].iter().zip(dimensions(rw, from));
        let position: MixedList =
            kept.map(|(&index, size)| if size == (1, false) { Mixed::Static(0) } else { index }).collect();
        extract_from(rw, extract, source, &position)?;
    }
    Some(())
}

/// A part of a rearranged vector that is, in the same order, a part of the op's operand is read from there.
fn extract_from_rearranged(rw: &mut Rewriter, extract: Extract) -> Option<()> {
    let (op, position) = (extract.source(rw).defined_by::<Rearranging>(rw)?, extract.static_position(rw));
    let (from, to) = (op.0.operand(rw, 0).ty(rw), extract.source(rw).ty(rw));
    let kept = to.rank(rw) - position.len();
    require(position.iter().all(|&index| index >= 0) && from.is_vector(rw) && from.rank(rw) >= kept)?;
    let keeps_trailing = dimensions(rw, from).rev().take(kept).eq(dimensions(rw, to).rev().take(kept));
    let keeps_part = match op.0.cast::<Transpose>(rw) {
        Some(transpose) => transpose.permutation(rw).iter().zip(0..).skip(position.len()).all(|(&dim, own)| dim == own),
        None => op.0.is::<ShapeCast>(rw) || op.0.is::<ExtractStridedSlice>(rw) || op.0.is::<Shuffle>(rw),
    };
    let indexes_scalable = [to, from].iter().any(|ty| ty.scalable_dims(rw)[..ty.rank(rw) - kept].contains(&true));
    require(keeps_trailing && keeps_part && !indexes_scalable)?;
    let (operand, start) = op.origin(rw, 0, &[position, &vec![0; kept]].concat())?;
    let position: MixedList = start[..start.len() - kept].iter().map(|&index| index.into()).collect();
    extract_from(rw, extract, op.0.operand(rw, operand), &position)
}

fn extract_from_inserted_block(rw: &mut Rewriter, extract: Extract) -> Option<()> {
    let (source, position) = (extract.source(rw), extract.static_position(rw));
    source.defined_by::<InsertStridedSlice>(rw).filter(|_| position.iter().all(|&index| index >= 0))?;
    let kept = &source.ty(rw).shape(rw)[position.len()..];
    let (start, sizes) = ([position, &vec![0; kept.len()]].concat(), [&vec![1; position.len()], kept].concat());
    let (block, start) = inserted_block(rw, source, &start, &sizes)?;
    let indexed = start.get(start.len() - block.ty(rw).rank(rw)..position.len())?;
    extract_from(rw, extract, block, &indexed.iter().map(|&index| index.into()).collect::<MixedList>())
}

fn extract_all_of_shape_cast(rw: &mut Rewriter, extract: Extract) -> Option<()> {
    let (source, ty) = (extract.source(rw).defined_by::<ShapeCast>(rw)?.source(rw), extract.result(rw).ty(rw));
    let indexed = extract.static_position(rw).len();
    require(ty.is_vector(rw) && dimensions(rw, extract.source(rw).ty(rw)).take(indexed).all(|dim| dim == UNIT))?;
    replace(rw, extract, |rw| ShapeCast::to(rw, ty, source))
}

fn skip_overwritten_insertion(rw: &mut Rewriter, insert: Insert) -> Option<()> {
    let earlier =
        insert.dest(rw).defined_by::<Insert>(rw).filter(|earlier| earlier.position(rw) == insert.position(rw))?;
    insert.set_dest(rw, earlier.dest(rw));
    Some(())
}

/// An insertion that leaves nothing of the old vector, or puts a repeated scalar among repeats of itself.
fn insert_whole_broadcast(rw: &mut Rewriter, insert: Insert) -> Option<()> {
    let (value, ty) = (insert.value(rw), insert.result(rw).ty(rw));
    let repeated = |value: Value| value.defined_by::<Broadcast>(rw).map_or(value, |broadcast| broadcast.source(rw));
    if !repeated(value).ty(rw).is_vector(rw) && repeated(value) == repeated(insert.dest(rw)) {
        rw.replace_op(insert.0, &[insert.dest(rw)]);
        return Some(());
    }
    require(value.ty(rw).element_count(rw)? == ty.element_count(rw)? && is_broadcastable(rw, value.ty(rw), ty))?;
    let broadcast = Broadcast::build(rw, ty, value);
    rw.replace_op_with(insert.0, broadcast);
    Some(())
}
