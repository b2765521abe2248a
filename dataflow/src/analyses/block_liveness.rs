//! Which values are still to be used at the start and at the end of each block.

use std::collections::BTreeSet;

use purlin_ir::{Block, Ir, Op, Value};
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
        let (mut liveness, mut pending) = (Self::default(), Vec::new());
        for op in root.walk(ir).skip(1) {
            for &value in op.operands(ir) {
                pending.extend(op.parent_block(ir));
                while let Some(block) = pending.pop() {
                    if value.parent_block(ir) == Some(block)
                        || !liveness.live_in.entry(block).or_default().insert(value)
                    {
                        continue;
                    }
                    for predecessor in block.predecessors(ir) {
                        liveness.live_out.entry(predecessor).or_default().insert(value);
                        pending.push(predecessor);
                    }
                    let holder = block
                        .parent_op(ir)
                        .filter(|&holder| holder != root && value.parent_region(ir) != block.parent_region(ir));
                    pending.extend(holder.and_then(|holder| holder.parent_block(ir)));
                }
            }
        }
        liveness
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
