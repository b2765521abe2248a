//! The `transform.structured` ops.

use purlin_interfaces::{LoopLike, Mixed, MixedList, Tiling};
use purlin_ir::{Attr, Context, Ir, Op, Type, Value};
use purlin_linalg::Structured;
use purlin_loops::{Fusion, Split, TiledNest, fuse_into, fuse_producers, tile_to_for, tile_to_forall};
use purlin_lowering::{LoopKind, structured_to_loops};

use crate::ops::*;
use crate::{AllowingRepeats, Entity, Failure, Outcome, Step, decline};

pub(super) fn register(ctx: &mut Context) {
    super::attach(
        ctx,
        &[
            (Match::DEF, &find_matches),
            (Generalize::DEF, &generalize),
            (Interchange::DEF, &interchange),
            (ConvertToLoops::DEF, &convert_to_loops),
            (TileUsingFor::DEF, &tile_using_for),
            (TileUsingForall::DEF, &tile_using_forall),
            (Fuse::DEF, &tile_and_fuse),
            (FuseIntoContainingOp::DEF, &AllowingRepeats(fuse_into_container)),
        ],
    );
}

fn passes_filters(ir: &Ir, filters: Match, op: Op) -> bool {
    let has_type = |value: &Value, ty: &Attr| ty.as_type(ir) == Some(value.ty(ir));
    let attrs = filters.op_attrs(ir).and_then(|attrs| attrs.as_dictionary(ir)).unwrap_or_default();
    filters.ops(ir).is_none_or(|names| names.iter().any(|name| name.as_str(ir) == Some(op.name(ir))))
        && filters.interface(ir).is_none_or(|interface| match interface {
            MatchInterface::Structured => op.is::<Structured>(ir),
            MatchInterface::Tiling => op.model::<dyn Tiling>(ir).is_some(),
            MatchInterface::LoopLike => op.model::<dyn LoopLike>(ir).is_some(),
        })
        && attrs.iter().all(|&(name, value)| op.attr(ir, name.as_str(ir)) == Some(value))
        && filters.filter_result_type(ir).is_none_or(|ty| *op.result_types(ir) == [ty])
        && filters.filter_operand_types(ir).is_none_or(|types| {
            (types.len() == 1 || types.len() == op.operands(ir).len())
                && op.operands(ir).iter().zip(types.iter().cycle()).all(|(operand, ty)| has_type(operand, ty))
        })
}

fn find_matches(step: &mut Step) -> Outcome {
    let op = Match(step.op);
    let candidates = step.only_op(op.target(step))?.walk_post_order(step);
    step.results[0] = candidates.filter(|&candidate| passes_filters(step, op, candidate)).map(Entity::Op).collect();
    Ok(())
}

fn generalize(step: &mut Step) -> Outcome {
    step.for_each_target(|step, target| {
        let named = step.expect(target, "a structured op")?;
        let generic = purlin_linalg::generalize(step.rw, named);
        step.give(0, [generic.op()]);
        Ok(())
    })
}

fn interchange(step: &mut Step) -> Outcome {
    let order = loop_order(Interchange(step.op).iterator_interchange(step).iter().copied().map(Some))?;
    step.for_each_target(|step, target| {
        let generic = step.expect(target, "a 'linalg.generic'")?;
        if !order.is_sorted() {
            let apart = purlin_linalg::Structured(target).check_iterations_apart(step);
            apart.map_err(|error| Failure::refusal(target.blame(step, error)))?;
        }
        if !order.is_empty() && purlin_linalg::interchange(step.rw, generic, &order).is_none() {
            return Err(Failure::refusal(target.error(step, format!("does not have {} loops", order.len()))));
        }
        step.give(0, [target]);
        Ok(())
    })
}

fn convert_to_loops(step: &mut Step) -> Outcome {
    let wanted = "a structured op on buffers";
    step.try_each_target(|step, target| {
        let structured = step.expect(target, wanted)?;
        let loops = structured_to_loops(step.rw, structured, LoopKind::Scf);
        step.give(0, loops.ok_or_else(|| step.wrong_kind(target, wanted))?);
        Ok(())
    })
}

/// The numbers in a handle: its integers, or the one index that each of its ops produces.
pub(super) fn numbers(step: &Step, handle: Value) -> Outcome<MixedList> {
    let number = |item: &Entity| match *item {
        Entity::Param(param) => match param.as_i64(step) {
            Some(number) => Ok(number.into()),
            None => decline!("needs an integer as a size, found {}", param.display(step)),
        },
        Entity::Op(op) if *op.result_types(step) == [Type::INDEX] => Ok(op.result(step, 0).into()),
        Entity::Op(op) => Err(step.wrong_kind(op, "an op that produces one index as a size")),
        Entity::Value(value) => Ok(value.into()),
    };
    step.items(handle).iter().map(number).collect()
}

/// The `count` lists that a stored list stands for, where each of its handles holds a number for each.
fn number_lists(step: &Step, statics: &[i64], handles: &[Value], count: usize) -> Outcome<Vec<MixedList>> {
    let mut lists = vec![MixedList::new(); count];
    for entry in Mixed::join(statics, handles) {
        let column = entry.as_value().map_or(Ok(MixedList::from_elem(entry, count)), |handle| numbers(step, handle))?;
        if column.len() != count {
            decline!("needs {count} sizes in each handle, found {}", column.len());
        }
        lists.iter_mut().zip(column).for_each(|(list, number)| list.push(number));
    }
    Ok(lists)
}

pub(super) fn number_list(
    step: &Step,
    statics: &[i64],
    handles: &[Value],
    packed: Option<Value>,
) -> Outcome<MixedList> {
    packed.map_or_else(|| Ok(number_lists(step, statics, handles, 1)?.remove(0)), |packed| numbers(step, packed))
}

pub(super) fn loop_order(order: impl IntoIterator<Item = Option<i64>>) -> Outcome<Vec<usize>> {
    match order.into_iter().map(|position| usize::try_from(position?).ok()).collect() {
        Some(order) => Ok(order),
        None => decline!("needs positions that are constants, and are not negative"),
    }
}

/// Gives the tile as the first result, and each loop as one of the others.
fn give_nest(step: &mut Step, nest: &TiledNest) {
    step.give(0, [nest.tile.op]);
    (1..step.results.len()).zip(&nest.loops).for_each(|(position, &op)| step.give(position, [op]));
}

fn tile_using_for(step: &mut Step) -> Outcome {
    let op = TileUsingFor(step.op);
    if op.scalable_sizes(step).iter().any(|&flag| flag != 0) {
        decline!("cannot tile by scalable sizes");
    }
    let order = loop_order(op.interchange(step).iter().copied().map(Some))?;
    let lists = number_lists(step, op.static_sizes(step), op.dynamic_sizes(step), step.operands[0].len())?;
    let sizes: rustc_hash::FxHashMap<Op, MixedList> = step.ops(op.target(step)).into_iter().zip(lists).collect();
    step.try_each_target(|step, target| {
        let (sizes, model) = (&sizes[&target], target.model::<dyn Tiling>(step));
        let depth =
            model.ok_or_else(|| step.wrong_kind(target, "an op that can be tiled"))?.reductions(step, target).len();
        if sizes.len() > depth {
            return Err(Failure::refusal(target.error(step, format!("has {depth} loops, not {}", sizes.len()))));
        }
        let nest = tile_to_for(step.rw, target, sizes, &order).map_err(Failure::refusal)?;
        give_nest(step, &nest);
        Ok(())
    })
}

fn tile_using_forall(step: &mut Step) -> Outcome {
    let op = TileUsingForall(step.op);
    let threads = number_list(step, op.static_num_threads(step), op.num_threads(step), op.packed_num_threads(step))?;
    let sizes = number_list(step, op.static_tile_sizes(step), op.tile_sizes(step), op.packed_tile_sizes(step))?;
    let mapping = step.op.attr(step, "mapping");
    step.try_each_target(|step, target| {
        let split = if threads.is_empty() { Split::Sizes(&sizes) } else { Split::Threads(&threads) };
        let nest = tile_to_forall(step.rw, target, split).map_err(Failure::refusal)?;
        for &forall in &nest.loops {
            purlin_loops::normalize_forall(step.rw, purlin_scf::Forall(forall));
            step.rw.set_attr(forall, "mapping", mapping);
        }
        give_nest(step, &nest);
        Ok(())
    })
}

fn tile_and_fuse(step: &mut Step) -> Outcome {
    let op = Fuse(step.op);
    let sizes = number_list(step, op.static_tile_sizes(step), op.tile_sizes(step), None)?;
    let order = number_list(step, op.static_tile_interchange(step), op.tile_interchange(step), None)?;
    let order = loop_order(order.iter().map(|position| position.constant(step)))?;
    step.try_each_target(|step, target| {
        let reductions = target.require::<dyn Tiling>(step).map_err(Failure::refusal)?.reductions(step, target);
        let splits_reduction = reductions.iter().zip(&sizes).any(|(&it, size)| it && size.constant(step) != Some(0));
        let nest = if op.use_forall(step) {
            tile_to_forall(step.rw, target, Split::Sizes(&sizes))
        } else {
            tile_to_for(step.rw, target, &sizes, &order)
        };
        let nest = nest.map_err(Failure::refusal)?;
        let through_views = op.apply_cleanup(step);
        fuse_producers(step.rw, &nest, Fusion { splits_reduction, through_views });
        give_nest(step, &nest);
        Ok(())
    })
}

fn fuse_into_container(step: &mut Step) -> Outcome {
    let op = FuseIntoContainingOp(step.op);
    let (producers, container) = (step.ops(op.producer_op(step)), step.only_op(op.containing_op(step))?);
    step.give(1, [container]);
    let fused = fuse_into(step.rw, &producers, container).map_err(Failure::refusal)?;
    step.give(0, fused);
    Ok(())
}
