//! Moves allocations up.

use purlin_interfaces::RegionBranch;
use purlin_ir::{Block, Dominance, Ir, Op, Point, Region, Rewriter, Traits, Use, Value};
use purlin_memref::{Alloc, Allocation};

use super::fates::{Fates, depth, exits, own_frees};
use super::order::{Order, Span, blocks_in_cycles};
use crate::all_of;
use crate::edges::{is_loop, targets};

/// Moves each allocation out of the sequential loops around it, for as long as no iteration passes it to the next.
/// If its own block frees it, that free moves along.
pub fn hoist_allocations_from_loops(rw: &mut Rewriter, root: Op) {
    let is_sequential = |ir: &Ir, op: Op| op != root && is_loop(ir, op) && !op.has(ir, Traits::PARALLEL_REGION);
    let loop_around = |ir: &Ir, op: Op| op.parent_op(ir).filter(|parent| is_sequential(ir, *parent));
    let mut allocations: Vec<Op> = all_of::<Allocation>(rw, root).into_iter().map(Op::from).collect();
    allocations.retain(|op| loop_around(rw, *op).is_some());
    if allocations.is_empty() {
        return;
    }
    let fates = Fates::new(rw, root);
    let buffers = allocations.iter().map(|op| op.result(rw, 0));
    let all_escapes = fates.flow.summarize(buffers, |value| Escapes::of(rw, value), Escapes::join);
    for (allocation, escapes) in allocations.into_iter().zip(all_escapes) {
        let buffer = allocation.result(rw, 0);
        let frees: Vec<Op> = own_frees(rw, buffer).collect();
        let free = match frees[..] {
            _ if fates.is_given_away(buffer) => continue,
            [] => None,
            [free] if free.parent_block(rw) == allocation.parent_block(rw) => Some(free),
            _ => continue,
        };
        let escapes_at = if free.is_some() { escapes.leaves } else { escapes.goes_around };
        if allocation.parent_region(rw).is_none_or(|body| depth(rw, body) >= escapes_at) {
            continue;
        }
        let can_leave = |inner: &Op| {
            let is_fixed =
                |around: &Op| allocation.operands(rw).iter().all(|size| !size.is_defined_inside(rw, *around));
            inner.parent_region(rw)?.only_block(rw).and(loop_around(rw, *inner)).filter(is_fixed)
        };
        let Some(outermost) = std::iter::successors(can_leave(&allocation), can_leave).last() else { continue };
        rw.move_op(allocation, Point::Before(outermost));
        if let Some(free) = free {
            rw.move_op(free, Point::after(rw, outermost));
        }
        rw.count("allocations hoisted", 1);
    }
}

/// How far out a buffer gets, as the depths of regions; `usize::MAX` for none.
#[derive(Clone, Copy)]
struct Escapes {
    /// The outermost region that it leaves.
    leaves: usize,
    /// The outermost region from which it goes to a next iteration.
    goes_around: usize,
}

impl Escapes {
    fn of(ir: &Ir, value: Value) -> Self {
        let each = exits(ir, value).map(|(operand, region)| {
            let leaves = depth(ir, region);
            Self { leaves, goes_around: if goes_around(ir, operand, region) { leaves } else { usize::MAX } }
        });
        each.fold(Self { leaves: usize::MAX, goes_around: usize::MAX }, Self::join)
    }

    fn join(self, other: Self) -> Self {
        Self { leaves: self.leaves.min(other.leaves), goes_around: self.goes_around.min(other.goes_around) }
    }
}

/// Whether an operand of a loop's terminator may go to the terminator's own region or to an earlier one.
fn goes_around(ir: &Ir, operand: Use, region: Region) -> bool {
    let Some(op) = region.parent_op(ir).filter(|op| is_loop(ir, *op)) else { return false };
    let is_earlier = |receiver: &Value| {
        let target = receiver.argument_of(ir).and_then(|block| block.parent_region(ir));
        target.is_some_and(|target| target.position(ir) <= region.position(ir))
    };
    let has_one_region = op.regions(ir).len() == 1;
    has_one_region || op.model::<dyn RegionBranch>(ir).is_none() || targets(ir, op, operand).iter().any(is_earlier)
}

/// Moves each allocation up to the block that dominates all its aliases, but out of no loop.
///
/// It then runs on more paths, on which nothing frees it yet. So one that is freed stays, and so does one that is
/// returned, unless deallocation is still to come.
pub fn hoist_allocations(rw: &mut Rewriter, root: Op) {
    let mut allocations: Vec<Op> = all_of::<Alloc>(rw, root).into_iter().map(Op::from).collect();
    allocations.retain(|op| op.parent_block(rw).is_some_and(|block| !block.is_entry(rw) || is_arm(rw, block)));
    if allocations.is_empty() {
        return;
    }
    let (fates, order, in_cycles) = (Fates::new(rw, root), Order::new(rw, root), blocks_in_cycles(rw, root));
    let may_leak = fates.await_deallocation(rw, root);
    allocations.retain(|op| {
        let buffer = op.result(rw, 0);
        !fates.is_released(rw, buffer) && (may_leak || !fates.is_returned(buffer))
    });
    let buffers = allocations.iter().map(|op| op.result(rw, 0));
    let spans = fates.flow.summarize(buffers, |value| order.span(rw, value, |_| true), Span::join);
    // An allocation may be the end of a span, and its block must be read before it moves.
    let ends = |span: Span| [span.first, span.last].map(|(_, op)| op.parent_block(rw));
    let ends: Vec<_> = spans.into_iter().map(|span| span.map(ends).unwrap_or_default()).collect();
    let mut dominance = Dominance::default();
    for (allocation, ends) in allocations.into_iter().zip(ends) {
        let mut next = allocation;
        while let Some(here) = next.parent_block(rw).filter(|here| !in_cycles.contains(here))
            && !ends.into_iter().flatten().all(|end| dominates(rw, &mut dominance, here, end))
            && let Some(above) = step_up(rw, &mut dominance, here).filter(|above| *above != root)
            && allocation.operands(rw).iter().all(|size| dominance.value_dominates(rw, *size, above))
        {
            next = above;
        }
        if next != allocation {
            rw.move_op(allocation, Point::Before(next));
        }
    }
}

fn dominates(ir: &Ir, dominance: &mut Dominance, earlier: Block, later: Block) -> bool {
    let (Some(region), Some(inside)) = (earlier.parent_region(ir), later.first_op(ir)) else { return true };
    let later = region.ancestor_of(ir, inside).and_then(|op| op.parent_block(ir));
    later.is_some_and(|later| later == earlier || dominance.tree(ir, region).dominates(earlier, later))
}

/// Whether a block is in an op that runs it at most once, such as a conditional.
fn is_arm(ir: &Ir, block: Block) -> bool {
    block.parent_op(ir).is_some_and(|parent| parent.model::<dyn RegionBranch>(ir).is_some() && !is_loop(ir, parent))
}

/// The op to go before when leaving a block: its dominator's terminator, or its parent if that runs it at most once.
fn step_up(ir: &Ir, dominance: &mut Dominance, block: Block) -> Option<Op> {
    if block.is_entry(ir) {
        return block.parent_op(ir).filter(|_| is_arm(ir, block));
    }
    dominance.tree(ir, block.parent_region(ir)?).immediate_dominator(block)?.last_op(ir)
}
