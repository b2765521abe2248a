//! Moves allocations up.

use purlin_interfaces::RegionBranch;
use purlin_interfaces::{always_runs, index_constant, is_valid_size, may_be_poison, may_interrupt};
use purlin_ir::{Block, Dominance, Ir, Op, Point, Region, Rewriter, Traits, Use, Value};
use purlin_memref::{Alloc, Allocation};

use super::escape::{EscapeAnalysis, depth, exits, own_frees};
use super::order::{Order, Span, blocks_in_cycles};
use crate::all_of;
use purlin_interfaces::{edge_targets, is_loop_body};

/// Moves each allocation out of the sequential loops around it, for as long as no iteration passes it to the next.
/// If its own block frees it, that free moves along.
pub fn hoist_allocations_from_loops(rw: &mut Rewriter, root: Op) {
    let is_sequential = |ir: &Ir, op: Op| op != root && !op.has(ir, Traits::PARALLEL_REGION);
    let loop_around = |ir: &Ir, op: Op| {
        let body = op.parent_region(ir).filter(|&region| is_loop_body(ir, region))?;
        body.parent_op(ir).filter(|&parent| is_sequential(ir, parent))
    };
    let mut allocations: Vec<Op> = all_of::<Allocation>(rw, root).into_iter().map(Op::from).collect();
    allocations.retain(|op| loop_around(rw, *op).is_some());
    if allocations.is_empty() {
        return;
    }
    let escapes = EscapeAnalysis::new(rw, root);
    let buffers = allocations.iter().map(|op| op.result(rw, 0));
    let reaches = escapes.flow.summarize(buffers, |value| Reach::of(rw, value), Reach::join);
    for (allocation, reach) in allocations.into_iter().zip(reaches) {
        let buffer = allocation.result(rw, 0);
        let frees: Vec<Op> = own_frees(rw, buffer).collect();
        let free = match frees[..] {
            _ if escapes.is_given_away(buffer) => continue,
            [] => None,
            [free] if free.parent_block(rw) == allocation.parent_block(rw) => Some(free),
            _ => continue,
        };
        let leaves_at = if free.is_some() { reach.leaves } else { reach.goes_around };
        if allocation.parent_region(rw).is_none_or(|body| depth(rw, body) >= leaves_at) {
            continue;
        }
        let can_leave = |inner: &Op| {
            let is_fixed =
                |around: &Op| allocation.operands(rw).iter().all(|size| !size.is_defined_inside(rw, *around));
            inner.parent_region(rw)?.only_block(rw).and(loop_around(rw, *inner)).filter(is_fixed)
        };
        let Some(outermost) = std::iter::successors(can_leave(&allocation), can_leave).last() else { continue };
        if !move_up(rw, allocation, outermost) {
            continue;
        }
        if let Some(free) = free {
            rw.move_op(free, Point::after(rw, outermost));
        }
        rw.count("allocations hoisted", 1);
    }
}

/// Moves an allocation before an op, and returns whether it could. There it may run although it would not have, so a
/// size that may be negative is clamped:
///
/// ```mlir
/// %n = arith.subi %length, %c1          // -1 if the loop runs no iteration.
/// %size = arith.maxsi %n, %c0
/// %m = memref.alloc(%size)
/// scf.for %i = %c0 to %length ...
/// ```
fn move_up(rw: &mut Rewriter, allocation: Op, before: Op) -> bool {
    let is_sure_to_run = before.contains(rw, allocation)
        && allocation.ancestors(rw).take_while(|&inner| inner != before).all(|inner| runs_with_parent(rw, inner));
    let is_doubtful = |size: &Use| !is_sure_to_run && !is_valid_size(rw, size.value(rw));
    let sizes = allocation.operand_uses(rw).take(allocation.operand_group(rw, 0).len());
    let doubtful: Vec<Use> = sizes.filter(is_doubtful).collect();
    if doubtful.iter().any(|size| may_be_poison(rw, size.value(rw))) {
        return false;
    }
    rw.move_op(allocation, Point::Before(before));
    rw.before(allocation);
    for size in doubtful {
        let (given, zero) = (size.value(rw), index_constant(rw, 0));
        let clamped = purlin_arith::MaxSI::build(rw, given, zero).result(rw);
        rw.set_use(size, clamped);
    }
    true
}

fn runs_with_parent(ir: &Ir, op: Op) -> bool {
    let mut earlier = std::iter::successors(op.prev(ir), |op| op.prev(ir));
    op.parent_op(ir).zip(op.parent_region(ir)).is_some_and(|(parent, region)| always_runs(ir, parent, region))
        && !earlier.by_ref().take(NEARBY).any(|op| may_interrupt(ir, op))
        && earlier.next().is_none()
}

/// Looking further back than this for an assertion is not worth sparing a clamp.
const NEARBY: usize = 32;

/// How far out a buffer gets, as the depths of regions; `usize::MAX` for none.
#[derive(Clone, Copy)]
struct Reach {
    /// The outermost region that it leaves.
    leaves: usize,
    /// The outermost region from which it goes to a next iteration.
    goes_around: usize,
}

impl Reach {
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
    let Some(op) = region.parent_op(ir).filter(|_| is_loop_body(ir, region)) else { return false };
    let is_earlier = |receiver: &Value| {
        let target = receiver.argument_of(ir).and_then(|block| block.parent_region(ir));
        target.is_some_and(|target| target.position(ir) <= region.position(ir))
    };
    let has_one_region = op.regions(ir).len() == 1;
    has_one_region || op.model::<dyn RegionBranch>(ir).is_none() || edge_targets(ir, op, operand).iter().any(is_earlier)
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
    let (escapes, order, in_cycles) = (EscapeAnalysis::new(rw, root), Order::new(rw, root), blocks_in_cycles(rw, root));
    let may_leak = escapes.await_deallocation(rw, root);
    allocations.retain(|op| {
        let buffer = op.result(rw, 0);
        !escapes.is_released(rw, buffer) && (may_leak || !escapes.is_returned(buffer))
    });
    let buffers = allocations.iter().map(|op| op.result(rw, 0));
    let spans = escapes.flow.summarize(buffers, |value| order.span(rw, value, |_| true), Span::join);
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
            move_up(rw, allocation, next);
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
    block.parent_op(ir).is_some_and(|parent| parent.model::<dyn RegionBranch>(ir).is_some())
        && !block.parent_region(ir).is_some_and(|region| is_loop_body(ir, region))
}

/// The op to go before when leaving a block: its dominator's terminator, or its parent if that runs it at most once.
fn step_up(ir: &Ir, dominance: &mut Dominance, block: Block) -> Option<Op> {
    if block.is_entry(ir) {
        return block.parent_op(ir).filter(|_| is_arm(ir, block));
    }
    dominance.tree(ir, block.parent_region(ir)?).immediate_dominator(block)?.last_op(ir)
}
