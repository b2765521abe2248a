//! `--loop-invariant-subset-hoisting`: a loop that extracts and re-inserts the same part of a carried tensor on every
//! iteration carries that part instead.

use purlin_interfaces::{
    Carried, CompareSlices, Induction, LoopLike, Slice, Subset, always_runs, is_in_bounds, may_interrupt, require,
};
use purlin_ir::pass::{PassDef, per_function};
use purlin_ir::{Ir, Limit, Op, Point, Rewriter, Use, with_stack};
use purlin_value_bounds::{Analysis, Comparison, Quantity, Term};

use crate::motion::ops_with;

/// `--loop-invariant-subset-hoisting`.
pub static LOOP_INVARIANT_SUBSET_HOISTING: PassDef = PassDef {
    name: "loop-invariant-subset-hoisting",
    summary: "Move matching extractions and insertions of a carried tensor out of the loop",
    anchor: None,
    options: &[],
    build: |_, _| {
        per_function(|rw, root| {
            ops_with::<dyn LoopLike>(rw, root).into_iter().for_each(|op| hoist_invariant_subsets(rw, op));
            Ok(())
        })
    },
};

/// The parts that one loop comes to carry. Past it, the other pairs stay in the loop.
const HOISTED_PARTS: Limit = Limit::new("hoisted-parts", 256);

/// An op that reads or replaces a part of a carried tensor.
struct Access {
    op: Op,
    container: Use,
    inserted: Option<Use>,
    slice: Slice,
    /// How many updates of the tensor come before it in the iteration; `None` inside an inner loop.
    version: Option<usize>,
}

/// Hoists all such pairs out of one loop, which gains a carried value for each.
pub fn hoist_invariant_subsets(rw: &mut Rewriter, looping: Op) {
    let Some(model) = looping.model::<dyn LoopLike>(rw) else { return };
    let (mut comparer, mut position) = (Analysis::default(), 0);
    let mut hoisted = 0;
    while let Some(carried) = model.carried_at(rw, looping, position).filter(|_| HOISTED_PARTS.allows(hoisted + 1)) {
        let mut accesses = Vec::new();
        if collect_accesses(rw, carried, true, &mut accesses).is_some() {
            for (extraction, insertion) in find_pairs(rw, looping, &accesses, &mut comparer) {
                if is_sure_to_run(rw, looping, insertion.op, &mut comparer)
                    || [extraction, insertion].iter().all(|access| is_inside(rw, access, carried, &mut comparer))
                {
                    hoisted += usize::from(hoist(rw, looping, position, extraction, insertion).is_some());
                }
            }
        }
        position += 1;
    }
}

/// Whether an op of a loop's body runs whenever the loop does, so that its part is known to be inside its tensor.
fn is_sure_to_run(ir: &Ir, looping: Op, op: Op, bounds: &mut Analysis) -> bool {
    let Some((model, region)) = looping.model::<dyn LoopLike>(ir).zip(op.parent_region(ir)) else { return false };
    let inductions = model.inductions(ir, looping);
    let has_trips = |induction: &Induction| {
        induction
            .lower
            .zip(induction.upper)
            .is_some_and(|(lower, upper)| bounds.proves(ir, lower, Comparison::Lt, upper))
    };
    let is_counted = !inductions.is_empty() && !model.is_unsigned(ir, looping);
    let is_entered = always_runs(ir, looping, region) || (is_counted && inductions.iter().all(has_trips));
    let is_unconditional = op.parent_op(ir) == Some(looping) && region.only_block(ir).is_some();
    is_entered
        && is_unconditional
        && !region.ops(ir).take_while(|&earlier| earlier != op).any(|op| may_interrupt(ir, op))
}

/// Whether an access is valid also where the loop runs no iteration.
fn is_inside(ir: &Ir, access: &Access, carried: Carried, bounds: &mut Analysis) -> bool {
    let Slice { offsets, sizes, strides } = &access.slice;
    let fits = |dim: usize| {
        let end = Term::from(offsets[dim]).zip(sizes[dim], |offset, size| offset + size);
        strides[dim].constant(ir) == Some(1)
            && [offsets[dim], sizes[dim]].iter().all(|&number| bounds.proves(ir, 0, Comparison::Le, number))
            && bounds.proves(ir, end, Comparison::Le, Quantity::Size(carried.init.value(ir), dim))
    };
    is_in_bounds(ir, access.op) || (0..sizes.len()).all(fits)
}

/// Follows a carried value from the body's argument to the terminator. `None` unless that is one chain of updates, with
/// nothing but accesses of known parts along it.
fn collect_accesses(ir: &Ir, carried: Carried, is_outermost: bool, accesses: &mut Vec<Access>) -> Option<()> {
    let (yielded, mut value) = (carried.yielded?, carried.argument);
    for version in 0.. {
        if value.only_use(ir) == Some(yielded) {
            break;
        }
        let mut updates = Vec::new();
        for operand in value.uses(ir) {
            let op = operand.user(ir);
            if let Some(inner) = op.model::<dyn LoopLike>(ir) {
                let inner = inner.carried(ir, op).into_iter().find(|inner| inner.init == operand)?;
                with_stack(|| collect_accesses(ir, inner, false, accesses))?;
                updates.push(inner.result?);
                continue;
            }
            let subset = op.model::<dyn Subset>(ir).filter(|subset| subset.container(ir, op) == operand)?;
            let (inserted, result) = (subset.inserted(ir, op), *op.results(ir).first()?);
            updates.extend(inserted.map(|_| result));
            accesses.push(Access {
                op,
                container: operand,
                inserted,
                slice: subset.slice(ir, op).filter(|slice| !slice.may_repeat(ir))?,
                version: is_outermost.then_some(version),
            });
        }
        require(updates.len() == 1)?;
        value = updates[0];
    }
    Some(())
}

/// Each extraction and later insertion of one part, which the loop does not move and nothing else touches.
fn find_pairs<'a>(
    ir: &Ir,
    looping: Op,
    accesses: &'a [Access],
    comparer: &mut dyn CompareSlices,
) -> Vec<(&'a Access, &'a Access)> {
    let is_invariant = |access: &&Access| {
        let mut others = access
            .op
            .operand_uses(ir)
            .filter(|&operand| operand != access.container && Some(operand) != access.inserted);
        access.version.is_some() && others.all(|operand| !operand.value(ir).is_defined_inside(ir, looping))
    };
    let invariant = || accesses.iter().filter(is_invariant);
    let pairs = invariant().filter(|access| access.inserted.is_none()).filter_map(|extraction| {
        let ty = extraction.op.result(ir, 0).ty(ir);
        let insertion = invariant().find(|insertion| {
            insertion.inserted.is_some_and(|part| part.value(ir).ty(ir) == ty)
                && extraction.version <= insertion.version
                && comparer.are_same(ir, &extraction.slice, &insertion.slice)
        })?;
        let mut others = accesses.iter().filter(|other| other.op != extraction.op && other.op != insertion.op);
        others
            .all(|other| comparer.are_disjoint(ir, &other.slice, &extraction.slice))
            .then_some((extraction, insertion))
    });
    // The loop carries the parts in the order in which either op of each pair is first met.
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_by_cached_key(|(a, b)| accesses.iter().position(|access| access.op == a.op || access.op == b.op));
    pairs
}

fn hoist(rw: &mut Rewriter, looping: Op, position: usize, extraction: &Access, insertion: &Access) -> Option<()> {
    let model = looping.model::<dyn LoopLike>(rw)?;
    let (part, updated, inserted) = (extraction.op.result(rw, 0), insertion.op.result(rw, 0), insertion.inserted?);
    require(model.carried_at(rw, looping, position)?.result.is_some() && model.add_carried(rw, looping, part))?;
    let carried = model.carried(rw, looping);
    let (whole, new) = (carried[position], *carried.last()?);
    rw.replace_uses_if(part, new.argument, |_, operand| operand != new.init);
    rw.set_use(new.yielded?, inserted.value(rw));
    rw.replace_all_uses(updated, insertion.container.value(rw));
    rw.set_use(extraction.container, whole.init.value(rw));
    rw.move_op(extraction.op, Point::Before(looping));
    rw.move_op(insertion.op, Point::after(rw, looping));
    let result = whole.result?;
    rw.replace_all_uses(result, updated);
    rw.set_use(insertion.container, result);
    rw.set_use(inserted, new.result?);
    rw.count("pairs hoisted", 1);
    Some(())
}
