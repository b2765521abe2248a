//! Removes what no path needs: unreachable blocks, and ops and block arguments that only feed each other.

use purlin_interfaces::{Branch, branch_flows, drop_forwarded_operands, is_removable, is_trivially_dead};
use purlin_ir::{Block, DominatorTree, EntitySet, Ir, Op, Owner, Point, Region, Rewriter, Traits, Value, Values};
use rustc_hash::FxHashMap;

use crate::RegionSimplification;
use crate::merge_blocks::merge_blocks;

/// Returns whether anything changed.
pub(crate) fn simplify_region(rw: &mut Rewriter, region: Region, level: RegionSimplification) -> bool {
    let changed = level != RegionSimplification::Disabled
        && (erase_unreachable_blocks(rw, region) | erase_dead_cycles(rw, region));
    changed | (level == RegionSimplification::Aggressive && merge_blocks(rw, region))
}

/// Erases the blocks that the region's entry does not reach. Returns whether there were any.
pub fn erase_unreachable_blocks(rw: &mut Rewriter, region: Region) -> bool {
    if region.first_block(rw) == region.last_block(rw) {
        return false;
    }
    let tree = DominatorTree::new(rw, region);
    let unreachable: Vec<Block> = region.blocks(rw).filter(|block| !tree.is_reachable(*block)).collect();
    rw.erase_blocks(&unreachable);
    !unreachable.is_empty()
}

/// Erases every op in `root` that is unused and has no effect, also those that this makes so.
pub fn erase_dead_ops(rw: &mut Rewriter, root: Op) {
    let mut pending: Vec<Op> = root.walk(rw).skip(1).collect();
    while let Some(op) = pending.pop() {
        if !op.is_erased(rw) && is_trivially_dead(rw, op) {
            let used = op
                .operands(rw)
                .iter()
                .filter(|value| value.only_use(rw).is_some() && value.is_defined_inside(rw, root));
            pending.extend(used.filter_map(|value| value.defining_op(rw)));
            rw.erase_op(op);
        }
    }
}

/// The ops directly in a region, and the arguments of its blocks, that something with an effect depends on.
#[derive(Default)]
struct Live {
    ops: EntitySet<Op>,
    arguments: EntitySet<Value>,
}

impl Live {
    fn new(ir: &Ir, region: Region) -> Self {
        let mut live = Self::default();
        let mut incoming = FxHashMap::<Value, Values>::default();
        let mut needed: Vec<Value> = Vec::new();
        for op in region.ops(ir).filter(|op| !is_removable(ir, *op)) {
            let mut forwarded = EntitySet::default();
            if op.model::<dyn Branch>(ir).is_some() {
                for (operand, argument) in branch_flows(ir, op) {
                    forwarded.insert(operand);
                    incoming.entry(argument).or_default().push(operand.value(ir));
                }
            } else {
                needed.extend(op.successors(ir).iter().flat_map(|block| block.arguments(ir)));
            }
            let reach = if op.has(ir, Traits::ISOLATED) { 1 } else { usize::MAX };
            let operands = op.walk(ir).take(reach).flat_map(|nested| nested.operand_uses(ir));
            needed.extend(operands.filter(|operand| !forwarded.contains(*operand)).map(|operand| operand.value(ir)));
            live.ops.insert(op);
        }
        while let Some(value) = needed.pop() {
            match value.owner(ir) {
                _ if value.parent_region(ir) != Some(region) => {}
                Owner::Op(op) if live.ops.insert(op) => {
                    needed.extend(op.walk(ir).flat_map(|nested| nested.operands(ir)))
                }
                Owner::Block(_) if live.arguments.insert(value) => {
                    needed.extend(incoming.remove(&value).unwrap_or_default())
                }
                _ => {}
            }
        }
        live
    }
}

fn erase_dead_cycles(rw: &mut Rewriter, region: Region) -> bool {
    let live = Live::new(rw, region);
    let dead_ops: Vec<Op> = region.ops(rw).filter(|op| !live.ops.contains(*op)).collect();
    let has_dead_argument =
        |block: &Block| block.arguments(rw).iter().any(|argument| !live.arguments.contains(*argument));
    let flags = |block: Block| block.arguments(rw).iter().map(|argument| !live.arguments.contains(*argument)).collect();
    let blocks: Vec<_> =
        region.blocks(rw).skip(1).filter(has_dead_argument).map(|block| (block, flags(block))).collect();
    drop_forwarded_operands(rw, &blocks);
    if !dead_ops.is_empty() {
        // They may use each other in a circle, so they go together.
        let grave = rw.new_detached_block(&[]);
        dead_ops.iter().for_each(|op| rw.move_op(*op, Point::End(grave)));
        rw.erase_blocks(&[grave]);
    }
    for (block, erased) in &blocks {
        rw.erase_arguments(*block, |position| erased[position]);
    }
    !dead_ops.is_empty() || !blocks.is_empty()
}
