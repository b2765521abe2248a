//! Which values are still to be used at the start and at the end of each block.

use std::collections::BTreeSet;

use purlin_ir::{Block, Ir, Op, Region, Value};
use rustc_hash::FxHashMap;

/// The values that are live into and out of each block. A use in a nested region counts for each block around it.
#[derive(Default)]
pub struct BlockLiveness {
    live_in: FxHashMap<Block, BTreeSet<Value>>,
    live_out: FxHashMap<Block, BTreeSet<Value>>,
}

impl BlockLiveness {
    /// Walks back from each use in `root` to its definition, so the cost is the size of the answer.
    pub fn new(ir: &Ir, root: Op) -> Self {
        let mut liveness = Self::default();
        for op in root.walk(ir).skip(1) {
            for &value in op.operands(ir) {
                // A use in a nested region is also one by each op around it, up to the value's own region.
                for block in op.ancestors(ir).take_while(|&outer| outer != root).map_while(|op| op.parent_block(ir)) {
                    if !liveness.add_use(ir, value, block) || value.parent_region(ir) == block.parent_region(ir) {
                        break;
                    }
                }
            }
        }
        liveness
    }

    /// The liveness in the blocks of one region, of the values that `is_tracked` picks.
    pub fn of_region(ir: &Ir, region: Region, mut is_tracked: impl FnMut(Value) -> bool) -> Self {
        let mut liveness = Self::default();
        for block in region.blocks(ir) {
            for &value in block.walk(ir).flat_map(|op| op.operands(ir)) {
                let is_nested =
                    || value.parent_region(ir).is_some_and(|home| home != region && region.contains(ir, home));
                if value.parent_block(ir) != Some(block) && is_tracked(value) && !is_nested() {
                    liveness.add_use(ir, value, block);
                }
            }
        }
        liveness
    }

    /// Makes a value live from its definition to a block of that region, as a use there would. Returns whether it was
    /// not live there yet.
    pub fn add_use(&mut self, ir: &Ir, value: Value, block: Block) -> bool {
        let home = value.parent_block(ir);
        let mut is_news = false;
        let mut pending = vec![block];
        while let Some(block) = pending.pop() {
            if home == Some(block) || !self.live_in.entry(block).or_default().insert(value) {
                continue;
            }
            is_news = true;
            for predecessor in block.predecessors(ir) {
                self.live_out.entry(predecessor).or_default().insert(value);
                pending.push(predecessor);
            }
        }
        is_news
    }

    /// The values from other blocks that this one, or one after it in its region, uses.
    pub fn live_in(&self, block: Block) -> impl Iterator<Item = Value> {
        self.live_in.get(&block).into_iter().flatten().copied()
    }

    /// The values that a block after this one in its region uses.
    pub fn live_out(&self, block: Block) -> impl Iterator<Item = Value> {
        self.live_out.get(&block).into_iter().flatten().copied()
    }

    /// Whether nothing after `op` in its region uses the value, in this run of the region.
    pub fn is_dead_after(&self, ir: &Ir, value: Value, op: Op) -> bool {
        let Some(block) = op.parent_block(ir) else { return true };
        let is_later = |user: Op| block.ancestor_of(ir, user).is_some_and(|user| op.is_before(ir, user));
        !self.live_out.get(&block).is_some_and(|live| live.contains(&value)) && !value.users(ir).any(is_later)
    }
}
