//! The canonical forms of `scf.parallel` and `scf.forall`.

use purlin_interfaces::{Induction, LoopLike, Mixed, MixedList, Subset, require};
use purlin_ir::{Context, Ir, Mapping, Op, OpState, Point, Rewriter, Value, Values};
use purlin_passes::PatternSet;
use purlin_tensor::InsertSlice;

use crate::models::dimension_trips;
use crate::{Forall, Parallel};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, drop_short_parallel_dimensions);
    set.add(ctx, merge_nested_parallel);
    set.add(ctx, make_bounds_static);
    set.add(ctx, drop_needless_outputs);
    set.add(ctx, drop_short_forall_dimensions);
}

/// A step may fold to a constant that is not positive. To run such a loop is undefined, but the constant would make it
/// invalid even where it never runs.
pub(super) fn poison_bad_steps(rw: &mut Rewriter, op: Parallel) -> Option<()> {
    let position = op.steps(rw).iter().position(|step| step.constant_int(rw).is_some_and(|step| step <= 0))?;
    let poison = purlin_interfaces::build_poison(rw, purlin_ir::Type::INDEX)?;
    rw.set_operand(op.0, op.0.operand_range(rw, 2).start + position, poison);
    Some(())
}

/// Each dimension, with how often it runs.
fn dimensions(ir: &Ir, op: Op) -> Vec<(Induction, Option<u64>)> {
    let inductions = op.model::<dyn LoopLike>(ir).map(|model| model.inductions(ir, op)).unwrap_or_default();
    inductions.into_iter().map(|dimension| (dimension, dimension_trips(ir, &dimension))).collect()
}

/// Replaces the variable of each dimension that runs once by its one value. Returns whether any was used.
fn fix_single_trips(rw: &mut Rewriter, dimensions: &[(Induction, Option<u64>)]) -> bool {
    let mut changed = false;
    for (dimension, trips) in dimensions {
        if let Some(lower) = dimension.lower.filter(|_| *trips == Some(1) && !dimension.variable.is_unused(rw)) {
            let value = lower.materialize(rw);
            rw.replace_all_uses(dimension.variable, value);
            changed = true;
        }
    }
    changed
}

/// Erases a grid that has an empty dimension, and otherwise its dimensions that run once. Returns the lower bounds,
/// upper bounds and steps that are left, which the caller stores, unless the op is gone.
fn drop_short_dimensions(rw: &mut Rewriter, op: Op, dimensions: &[(Induction, Option<u64>)]) -> Option<[MixedList; 3]> {
    if dimensions.iter().any(|(_, trips)| *trips == Some(0)) {
        rw.replace_op(op, &Values::from_slice(op.operand_group(rw, 3)));
        return None;
    }
    fix_single_trips(rw, dimensions);
    let is_single = |dim: usize| dimensions.get(dim).is_some_and(|(_, trips)| *trips == Some(1));
    rw.erase_arguments(op.region(rw, 0).entry(rw), is_single);
    let kept = || (0..dimensions.len()).filter(|&dim| !is_single(dim)).map(|dim| dimensions[dim].0);
    Some([
        kept().filter_map(|dim| dim.lower).collect(),
        kept().filter_map(|dim| dim.upper).collect(),
        kept().map(|dim| dim.step).collect(),
    ])
}

fn has_short_dimension(dimensions: &[(Induction, Option<u64>)]) -> bool {
    dimensions.iter().any(|(_, trips)| matches!(trips, Some(0 | 1)))
}

fn drop_short_parallel_dimensions(rw: &mut Rewriter, op: Parallel) -> Option<()> {
    let dimensions = dimensions(rw, op.0);
    require(has_short_dimension(&dimensions))?;
    match drop_short_dimensions(rw, op.0, &dimensions) {
        Some([lower, ..]) if lower.is_empty() => promote_parallel(rw, op, &[]),
        Some(bounds) => {
            for (group, list) in bounds.iter().enumerate() {
                rw.set_operand_group(op.0, group, &Mixed::split(list).1);
            }
        }
        None => {}
    }
    Some(())
}

/// Replaces an `scf.parallel` by the one iteration that has these indices.
pub fn promote_parallel(rw: &mut Rewriter, op: Parallel, indices: &[Value]) {
    let (reduce, mut results) = (op.terminator(rw), Values::new());
    for position in 0..op.inits(rw).len() {
        let block = reduce.reductions(rw)[position].entry(rw);
        let terminator = block.last_op(rw).expect("a verified reduction has a terminator");
        rw.inline_block(block, Point::Before(reduce.0), &[op.inits(rw)[position], reduce.values(rw)[position]]);
        results.push(terminator.operand(rw, 0));
        rw.erase_op(terminator);
    }
    rw.erase_op(reduce.0);
    replace_by_body(rw, op.0, indices, results);
}

/// A loop that holds only another, whose bounds do not depend on it, takes over that one's dimensions.
fn merge_nested_parallel(rw: &mut Rewriter, outer: Parallel) -> Option<()> {
    let inner = outer.terminator(rw).0.prev(rw)?.cast::<Parallel>(rw).filter(|inner| inner.0.prev(rw).is_none())?;
    require(outer.inits(rw).is_empty() && inner.inits(rw).is_empty())?;
    require(inner.0.operands(rw).iter().all(|bound| !bound.is_defined_inside(rw, outer.0)))?;
    for group in 0..3 {
        rw.set_operand_group(
            outer.0,
            group,
            &[outer.0.operand_group(rw, group), inner.0.operand_group(rw, group)].concat(),
        );
    }
    let (body, types) = (outer.body(rw), rw.types_of(inner.induction_variables(rw)));
    let variables: Values = types.into_iter().map(|ty| rw.add_argument(body, ty)).collect();
    rw.erase_op(inner.terminator(rw).0);
    rw.inline_block(inner.body(rw), Point::Before(inner.0), &variables);
    rw.erase_op(inner.0);
    Some(())
}

fn make_bounds_static(rw: &mut Rewriter, op: Forall) -> Option<()> {
    let bounds = op.bounds(rw);
    let folded = bounds.each_ref().map(|list| list.iter().map(|bound| bound.folded(rw)).collect::<MixedList>());
    require(folded != bounds)?;
    op.set_bounds(rw, folded.each_ref().map(|list| &list[..]));
    Some(())
}

/// A tensor need not be shared if nothing is inserted into it, or if nothing uses the result.
fn drop_needless_outputs(rw: &mut Rewriter, op: Forall) -> Option<()> {
    let (rank, outputs) = (op.rank(rw), Values::from_slice(op.outputs(rw)));
    let writes: Vec<(Op, usize)> = insertions(rw, op).collect();
    let mut is_needed = vec![false; outputs.len()];
    writes.iter().for_each(|&(_, position)| is_needed[position] = !op.results(rw)[position].is_unused(rw));
    require(is_needed.contains(&false))?;
    writes.into_iter().filter(|&(_, position)| !is_needed[position]).for_each(|(write, _)| rw.erase_op(write));
    for (position, &output) in outputs.iter().enumerate().filter(|&(position, _)| !is_needed[position]) {
        rw.replace_all_uses(op.shared_outs(rw)[position], output);
        rw.replace_all_uses(op.results(rw)[position], output);
    }
    rw.erase_arguments(op.body(rw), |argument| argument >= rank && !is_needed[argument - rank]);
    rw.erase_results(op.0, |result| !is_needed[result]);
    let kept: Values =
        outputs.into_iter().zip(is_needed).filter_map(|(output, needed)| needed.then_some(output)).collect();
    op.set_outputs(rw, &kept);
    Some(())
}

/// Each op of the terminator, with the position of the shared tensor that it inserts into.
fn insertions(ir: &Ir, op: Forall) -> impl Iterator<Item = (Op, usize)> {
    let shared = move |write: Op| Some(write.model::<dyn Subset>(ir)?.container(ir, write).value(ir));
    op.terminator(ir).body(ir).ops(ir).filter_map(move |write| Some((write, shared(write)?.position(ir) - op.rank(ir))))
}

/// A dimension that is mapped to hardware stays, however short.
fn drop_short_forall_dimensions(rw: &mut Rewriter, op: Forall) -> Option<()> {
    let dimensions = dimensions(rw, op.0);
    if op.mapping(rw).is_some_and(|mapping| !mapping.is_empty()) {
        return require(fix_single_trips(rw, &dimensions));
    }
    require(dimensions.is_empty() || has_short_dimension(&dimensions))?;
    if let Some(bounds) = drop_short_dimensions(rw, op.0, &dimensions) {
        op.set_bounds(rw, bounds.each_ref().map(|list| &list[..]));
        if bounds[0].is_empty() {
            promote_forall(rw, op, &[]);
        }
    }
    Some(())
}

/// Replaces an `scf.forall` by the one thread that has these indices.
pub fn promote_forall(rw: &mut Rewriter, op: Forall, indices: &[Value]) {
    let (terminator, outputs) = (op.terminator(rw), Values::from_slice(op.outputs(rw)));
    let mut results = outputs.clone();
    rw.before(terminator.0);
    for (write, position) in insertions(rw, op).collect::<Vec<_>>() {
        let mut state = OpState::like(rw, write);
        (state.def, state.operands[1]) = (InsertSlice::DEF, results[position]);
        state.result_types.push(results[position].ty(rw));
        results[position] = rw.create(state).result(rw, 0);
    }
    rw.erase_op(terminator.0);
    replace_by_body(rw, op.0, &[indices, &outputs].concat(), results);
}

/// Replaces an op by its body, which has lost its terminator. A result may be one of the body's arguments.
fn replace_by_body(rw: &mut Rewriter, op: Op, arguments: &[Value], results: Values) {
    let body = op.region(rw, 0).entry(rw);
    let results = Mapping::of(body.arguments(rw), arguments).values(&results);
    rw.inline_block(body, Point::Before(op), arguments);
    rw.replace_op(op, &results);
}
