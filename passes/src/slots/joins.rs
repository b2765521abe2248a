//! Where the values that are stored in different blocks meet: the iterated dominance frontier.

use purlin_ir::{Block, DominatorTree, Ir};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each block, the blocks where its dominance ends.
pub(super) struct Frontiers(FxHashMap<Block, Vec<Block>>);

impl Frontiers {
    pub fn new(ir: &Ir, tree: &DominatorTree) -> Self {
        let mut frontiers: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
        for join in tree.reverse_post_order().filter(|block| block.incoming_branches(ir).len() > 1) {
            let dominator = tree.immediate_dominator(join);
            for predecessor in join.predecessors(ir).filter(|&block| tree.is_reachable(block)) {
                let mut next = Some(predecessor);
                while let Some(block) = next.filter(|_| next != dominator) {
                    let frontier = frontiers.entry(block).or_default();
                    if frontier.last() == Some(&join) {
                        break;
                    }
                    frontier.push(join);
                    next = tree.immediate_dominator(block);
                }
            }
        }
        Self(frontiers)
    }

    /// The blocks that need an argument for a variable that is set in `stores`, among those that `is_in_scope` picks.
    pub fn joins(&self, stores: &[Block], is_in_scope: impl Fn(Block) -> bool) -> Vec<Block> {
        let (mut joins, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), stores.to_vec());
        while let Some(block) = pending.pop() {
            for &join in self.0.get(&block).into_iter().flatten() {
                if is_in_scope(join) && seen.insert(join) {
                    joins.push(join);
                    pending.push(join);
                }
            }
        }
        joins
    }
}
