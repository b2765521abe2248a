//! The canonical forms of `dealloc` and `clone`.

use purlin_arith::{Constant, OrI};
use purlin_interfaces::{EffectKind, allocated_in, own_effects, require, view_source};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Value, Values};
use purlin_memref as memref;
use purlin_passes::PatternSet;

use crate::ops::*;

pub(crate) fn add_patterns(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, merge_repeated_memrefs);
    set.add(ctx, merge_repeated_retained);
    set.add(ctx, dealloc_of_nothing);
    set.add(ctx, drop_false_conditions);
    set.add(ctx, free_the_allocation_itself);
    set.add(ctx, drop_unused_allocations);
    set.add_for(ctx, &[CloneBuffer::DEF], memref::absorb_memref_casts);
    set.add(ctx, redundant_clone);
}

fn freed(ir: &Ir, dealloc: Dealloc) -> Vec<(Value, Value)> {
    dealloc.memrefs(ir).iter().copied().zip(dealloc.conditions(ir).iter().copied()).collect()
}

/// Sets the memrefs and their conditions; `None` if that changes nothing.
fn set_freed(rw: &mut Rewriter, dealloc: Dealloc, pairs: Vec<(Value, Value)>) -> Option<()> {
    require(pairs != freed(rw, dealloc))?;
    let (memrefs, conditions): (Values, Values) = pairs.into_iter().unzip();
    dealloc.set_memrefs(rw, &memrefs);
    dealloc.set_conditions(rw, &conditions);
    Some(())
}

fn merge_repeated_memrefs(rw: &mut Rewriter, dealloc: Dealloc) -> Option<()> {
    let (mut merged, mut positions) = (Vec::<(Value, Value)>::new(), rustc_hash::FxHashMap::default());
    for (memref, condition) in freed(rw, dealloc) {
        let position = *positions.entry(memref).or_insert(merged.len());
        match merged.get_mut(position) {
            Some((_, earlier)) if *earlier != condition => *earlier = OrI::build(rw, *earlier, condition).result(rw),
            Some(_) => {}
            None => merged.push((memref, condition)),
        }
    }
    set_freed(rw, dealloc, merged)
}

fn merge_repeated_retained(rw: &mut Rewriter, dealloc: Dealloc) -> Option<()> {
    let (mut distinct, mut known) = (Values::new(), rustc_hash::FxHashMap::default());
    let mut position = |&value: &Value| {
        *known.entry(value).or_insert_with(|| {
            distinct.push(value);
            distinct.len() - 1
        })
    };
    let positions: Vec<_> = dealloc.retained(rw).iter().map(&mut position).collect();
    require(distinct.len() < positions.len())?;
    let (memrefs, conditions): (Values, Values) = freed(rw, dealloc).into_iter().unzip();
    let new = Dealloc::build(rw, &memrefs, &conditions, &distinct);
    let results: Values = positions.into_iter().map(|position| new.0.result(rw, position)).collect();
    rw.replace_op(dealloc.0, &results);
    Some(())
}

fn dealloc_of_nothing(rw: &mut Rewriter, dealloc: Dealloc) -> Option<()> {
    require(dealloc.memrefs(rw).is_empty())?;
    let unowned = Constant::bool(rw, false);
    rw.replace_op(dealloc.0, &vec![unowned; dealloc.retained(rw).len()]);
    Some(())
}

fn drop_false_conditions(rw: &mut Rewriter, dealloc: Dealloc) -> Option<()> {
    let mut pairs = freed(rw, dealloc);
    pairs.retain(|(_, condition)| condition.constant(rw) != Some(Attr::FALSE));
    set_freed(rw, dealloc, pairs)
}

fn has_effect(ir: &Ir, op: Op, kind: EffectKind, value: Value) -> bool {
    own_effects(ir, op)
        .is_some_and(|effects| effects.iter().any(|effect| effect.kind == kind && effect.value == Some(value)))
}

fn free_the_allocation_itself(rw: &mut Rewriter, dealloc: Dealloc) -> Option<()> {
    let mut pairs = freed(rw, dealloc);
    for (buffer, _) in &mut pairs {
        let source = buffer.defined_by::<memref::ExtractStridedMetadata>(rw).map(|metadata| metadata.source(rw));
        *buffer = source.filter(|&source| allocated_in(rw, source).is_some()).unwrap_or(*buffer);
    }
    set_freed(rw, dealloc, pairs)
}

fn drop_unused_allocations(rw: &mut Rewriter, dealloc: Dealloc) -> Option<()> {
    let is_unused = |(buffer, _): &(Value, Value)| {
        buffer.only_use(rw).is_some() && buffer.defined_by::<memref::Allocation>(rw).is_some()
    };
    let (unused, pairs): (Vec<_>, _) = freed(rw, dealloc).into_iter().partition(is_unused);
    set_freed(rw, dealloc, pairs)?;
    for (buffer, _) in unused {
        rw.erase_op(buffer.defining_op(rw)?);
    }
    Some(())
}

/// The op that frees `buffer`, if any does; `None` if several do.
fn only_free(ir: &Ir, buffer: Value) -> Option<Option<Op>> {
    let mut frees = buffer.users(ir).filter(|&user| has_effect(ir, user, EffectKind::Free, buffer));
    Some(frees.next()).filter(|_| frees.next().is_none())
}

/// Removes a clone together with the free of the source or of the copy that follows it in its block.
fn redundant_clone(rw: &mut Rewriter, clone: CloneBuffer) -> Option<()> {
    let (source, copy, block) = (clone.input(rw), clone.output(rw), clone.0.parent_block(rw));
    let (from, to) = (source.ty(rw), copy.ty(rw));
    require(from == to || memref::types::are_cast_compatible(rw, from, to))?;
    let viewed = |&value: &Value| view_source(rw, value).filter(|_| value.position(rw) == 0);
    let frees = [only_free(rw, copy)?, only_free(rw, std::iter::successors(Some(source), viewed).last()?)?];
    require(frees[0].zip(frees[1]).is_none_or(|(a, b)| a.parent_block(rw) != b.parent_block(rw)))?;
    let redundant =
        frees.into_iter().flatten().find(|free| free.parent_block(rw) == block && clone.0.is_before(rw, *free))?;
    require(redundant.results(rw).is_empty())?;
    // An earlier free of anything might be that of an alias of the source.
    let mut between = std::iter::successors(clone.0.next(rw), |op| op.next(rw)).take_while(|&op| op != redundant);
    let frees_something =
        |op| own_effects(rw, op).is_some_and(|effects| effects.iter().any(|effect| effect.kind == EffectKind::Free));
    require(!between.any(frees_something))?;
    let cast = memref::Cast::to(rw, to, source);
    rw.replace_op(clone.0, &[cast]);
    rw.erase_op(redundant);
    Some(())
}
