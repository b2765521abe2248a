//! Moves allocations up.

use purlin_interfaces::RegionBranch;
use purlin_ir::{Block, Dominance, Ir, Op, Point, Rewriter, Traits, Use, Value};
use purlin_memref::{Alloc, Allocation, Dealloc};
use rustc_hash::FxHashSet;

use super::aliases::{Aliases, is_free, is_stored};
use crate::all_of;
use crate::analysis::block_groups;
use crate::edges::is_loop;

/// Moves each allocation out of the sequential loops around it, for as long as no iteration passes it to the next.
/// If its own block frees it, that free moves along.
pub fn hoist_allocations_from_loops(rw: &mut Rewriter, root: Op) {
    let sequential = |ir: &Ir, op: Op| {
        op.parent_op(ir)
            .filter(|parent| *parent != root && is_loop(ir, *parent) && !parent.has(ir, Traits::PARALLEL_REGION))
    };
    let candidates: Vec<Op> =
        all_of::<Allocation>(rw, root).into_iter().map(Op::from).filter(|op| sequential(rw, *op).is_some()).collect();
    if candidates.is_empty() {
        return;
    }
    let aliases = Aliases::new(rw, root);
    for allocation in candidates {
        while let Some(around) = sequential(rw, allocation)
            && allocation.operands(rw).iter().all(|size| !size.is_defined_inside(rw, around))
            && let Some(free) = stays_in_iteration(rw, &aliases, allocation, around)
        {
            rw.move_op(allocation, Point::Before(around));
            free.into_iter().for_each(|free| rw.move_op(free, Point::after(rw, around)));
            rw.count("allocations hoisted", 1);
        }
    }
}

/// If one buffer can serve all iterations: the free that must leave the loop with it.
fn stays_in_iteration(ir: &Ir, aliases: &Aliases, allocation: Op, around: Op) -> Option<Option<Op>> {
    let (buffer, home) = (allocation.result(ir, 0), allocation.parent_region(ir)?);
    home.only_block(ir)?;
    let (mut free, mut leaves) = (None, false);
    for alias in aliases.of(ir, buffer, |value| value.is_defined_inside(ir, around)) {
        let argument_of = alias.argument_of(ir).and_then(|block| block.parent_region(ir));
        if argument_of.is_some_and(|region| region == home || region == around.region(ir, 0)) {
            return None;
        }
        leaves |= !alias.is_defined_inside(ir, around);
        let is_last_word =
            |operand: &Use| alias.is_defined_inside(ir, around) && (is_free(ir, *operand) || is_stored(ir, *operand));
        for user in alias.uses(ir).filter(is_last_word).map(|operand| operand.user(ir)) {
            let is_plain =
                alias == buffer && user.is::<Dealloc>(ir) && user.parent_block(ir) == allocation.parent_block(ir);
            if !is_plain || free.replace(user).is_some() {
                return None;
            }
        }
    }
    (free.is_none() || !leaves).then_some(free)
}

/// Moves each allocation that is not freed up to the block that dominates all its aliases, but out of no loop.
pub fn hoist_allocations(rw: &mut Rewriter, root: Op) {
    let (aliases, mut dominance) = (Aliases::new(rw, root), Dominance::default());
    let branching = root.walk(rw).flat_map(|op| op.regions(rw)).filter(|region| region.only_block(rw).is_none());
    let cycles = branching.flat_map(|region| block_groups(rw, *region)).filter(|(_, is_cycle)| *is_cycle);
    let in_cycles: FxHashSet<Block> = cycles.flat_map(|(blocks, _)| blocks).collect();
    for allocation in all_of::<Alloc>(rw, root).into_iter().map(Op::from) {
        let is_freed = |value: Value| value.uses(rw).any(|operand| is_free(rw, operand));
        let mut point = Point::Before(allocation);
        'aliases: for alias in aliases.of(rw, allocation.result(rw, 0), |_| true) {
            if is_freed(alias) {
                point = Point::Before(allocation);
                break;
            }
            for block in alias.users(rw).map(|user| user.parent_block(rw)).chain([alias.parent_block(rw)]).flatten() {
                while let Some(here) = point.block(rw).filter(|here| !dominates(rw, &mut dominance, *here, block)) {
                    let next = step_up(rw, &mut dominance, here).filter(|_| !in_cycles.contains(&here));
                    match next.filter(|next| {
                        allocation.operands(rw).iter().all(|size| dominance.value_dominates(rw, *size, *next))
                    }) {
                        Some(next) => point = Point::Before(next),
                        None => continue 'aliases,
                    }
                }
            }
        }
        rw.move_op(allocation, point);
    }
}

fn dominates(ir: &Ir, dominance: &mut Dominance, earlier: Block, later: Block) -> bool {
    let (Some(region), Some(inside)) = (earlier.parent_region(ir), later.first_op(ir)) else { return true };
    region
        .ancestor_of(ir, inside)
        .and_then(|op| op.parent_block(ir))
        .is_some_and(|later| later == earlier || dominance.tree(ir, region).dominates(earlier, later))
}

/// The op to go before when leaving a block: its dominator's terminator, or its parent if that runs it at most once.
fn step_up(ir: &Ir, dominance: &mut Dominance, block: Block) -> Option<Op> {
    match block.is_entry(ir) {
        true => {
            block.parent_op(ir).filter(|parent| parent.model::<dyn RegionBranch>(ir).is_some() && !is_loop(ir, *parent))
        }
        false => dominance.tree(ir, block.parent_region(ir)?).immediate_dominator(block)?.last_op(ir),
    }
}
