//! Vectors that are built from, or taken apart into, their elements.

use purlin_interfaces::{Fold, Folded, FoldedResults, require};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Value, Values};
use purlin_passes::PatternSet;
use purlin_shaped::UPDATE_CHAIN;

use super::constants::fold_rearranged;
use super::{replace, splat_source};
use crate::*;

pub(super) fn register(ctx: &mut Context) {
    ctx.attach::<dyn Fold, FromElements>(&fold_from_elements);
    ctx.attach::<dyn Fold, ToElements>(&ToElementsModel);
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, equal_elements_to_broadcast);
        set.add(ctx, extracted_elements_to_shape_cast);
        set.add(ctx, elements_of_broadcast);
        set.add(ctx, transpose_of_elements);
        set.add(ctx, part_of_elements);
        set.add(ctx, insertions_to_elements);
    });
}

fn fold_from_elements(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let elements = op.operands(ir);
    match elements[0].defined_by::<ToElements>(ir).filter(|split| split.elements(ir) == elements) {
        Some(split) => Some(split.source(ir).into()),
        None => fold_rearranged(ir, op, constants),
    }
}

struct ToElementsModel;

impl Fold for ToElementsModel {
    fn fold(&self, ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<FoldedResults> {
        let source = op.operand(ir, 0);
        match source.defined_by::<FromElements>(ir) {
            Some(joined) => Some(joined.elements(ir).iter().map(|&element| element.into()).collect()),
            None => Some(FoldedResults::from_elem(splat_source(ir, source)?.into(), op.results(ir).len())),
        }
    }
}

fn equal_elements_to_broadcast(rw: &mut Rewriter, op: FromElements) -> Option<()> {
    let first = op.elements(rw)[0];
    require(op.elements(rw).iter().all(|&element| element == first))?;
    replace(rw, op, |rw| Broadcast::to(rw, op.result(rw).ty(rw), first))
}

/// Elements that are, in order, all those of one part of a vector are that part under another shape.
fn extracted_elements_to_shape_cast(rw: &mut Rewriter, op: FromElements) -> Option<()> {
    let (elements, first) = (op.elements(rw), op.elements(rw)[0].defined_by::<Extract>(rw)?);
    let (source, start) = (first.source(rw), first.static_position(rw));
    let shape = source.ty(rw).shape(rw);
    require(!is_scalable(rw, source.ty(rw)) && source.ty(rw).element_count(rw).is_some())?;
    let indexed = (0..shape.len()).rfind(|&dim| shape[dim..].iter().product::<i64>() == elements.len() as i64)?;
    for (&element, inner) in elements.iter().zip(indices_of(&shape[indexed..])) {
        let extract = element.defined_by::<Extract>(rw).filter(|extract| extract.source(rw) == source)?;
        require(
            extract.dynamic_position(rw).is_empty()
                && extract.static_position(rw) == [&start[..indexed], &inner].concat(),
        )?;
    }
    let outer = start[..indexed].to_vec();
    replace(rw, op, |rw| {
        let part = Extract::of(rw, source, &outer);
        ShapeCast::to(rw, op.result(rw).ty(rw), part)
    })
}

/// The elements of the result of a rearranging op, given those of its one operand.
fn rearranged(ir: &Ir, op: Op, elements: &[Value]) -> Option<Values> {
    let from = op.operand(ir, 0).ty(ir).shape(ir);
    let origins = indices_of(op.result(ir, 0).ty(ir).shape(ir)).map(|index| Rearranging(op).origin(ir, 0, &index));
    origins.map(|origin| Some(elements[linearize(&origin?.1, from) as usize])).collect()
}

fn elements_of_broadcast(rw: &mut Rewriter, op: ToElements) -> Option<()> {
    let broadcast = op.source(rw).defined_by::<Broadcast>(rw).filter(|it| it.source(rw).ty(rw).is_vector(rw))?;
    let fewer = ToElements::build(rw, broadcast.source(rw));
    let elements = rearranged(rw, broadcast.0, fewer.elements(rw)).expect("a broadcast makes no poison");
    rw.replace_op(op.0, &elements);
    Some(())
}

fn transpose_of_elements(rw: &mut Rewriter, op: Transpose) -> Option<()> {
    let elements = rearranged(rw, op.0, op.source(rw).defined_by::<FromElements>(rw)?.elements(rw))?;
    replace(rw, op, |rw| FromElements::build(rw, op.result(rw).ty(rw), &elements).result(rw))
}

fn part_of_elements(rw: &mut Rewriter, op: Extract) -> Option<()> {
    let (whole, ty, position) =
        (op.source(rw).defined_by::<FromElements>(rw)?, op.result(rw).ty(rw), op.static_position(rw));
    require(ty.is_vector(rw) && position.iter().all(|&index| index >= 0))?;
    let count = ty.element_count(rw)? as usize;
    let start = linearize(position, op.source(rw).ty(rw).shape(rw)) as usize * count;
    let elements = Values::from_slice(&whole.elements(rw)[start..start + count]);
    replace(rw, op, |rw| FromElements::build(rw, ty, &elements).result(rw))
}

/// A chain of insertions that leaves nothing of the vector that it starts from is a list of elements.
fn insertions_to_elements(rw: &mut Rewriter, last: Insert) -> Option<()> {
    let (result, ty) = (last.result(rw), last.result(rw).ty(rw));
    let is_continued = result.users(rw).any(|user| user.cast::<Insert>(rw).is_some_and(|next| next.dest(rw) == result));
    let count = ty.element_count(rw).filter(|&count| UPDATE_CHAIN.allows(count as usize))? as usize;
    require(!is_continued && !is_scalable(rw, ty))?;
    let earlier =
        |insert: &Insert| insert.dest(rw).defined_by::<Insert>(rw).filter(|_| insert.dest(rw).only_use(rw).is_some());
    // For each element, the latest inserted value that holds it, and its position there.
    let mut origins: Vec<Option<(Value, usize)>> = vec![None; count];
    let mut chain = std::iter::successors(Some(last), earlier).take(UPDATE_CHAIN.get());
    while origins.contains(&None) {
        let insert = chain.next().filter(|insert| insert.static_position(rw).iter().all(|&index| index >= 0))?;
        let length = insert.value(rw).ty(rw).element_count(rw).unwrap_or(1) as usize;
        let start = linearize(insert.static_position(rw), ty.shape(rw)) as usize * length;
        for (position, origin) in origins[start..start + length].iter_mut().enumerate() {
            origin.get_or_insert((insert.value(rw), position));
        }
    }
    let mut split: Vec<ToElements> = Vec::new();
    let mut elements = Values::new();
    for (value, position) in origins.into_iter().flatten() {
        if !value.ty(rw).is_vector(rw) {
            elements.push(value);
            continue;
        }
        let parts = split
            .iter()
            .copied()
            .find(|parts| parts.source(rw) == value)
            .unwrap_or_else(|| ToElements::build(rw, value));
        split.push(parts);
        elements.push(parts.elements(rw)[position]);
    }
    replace(rw, last, |rw| FromElements::build(rw, ty, &elements).result(rw))
}
