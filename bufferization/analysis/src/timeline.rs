//! Positions of ops, and the intervals of positions that control may pass more than once.

use purlin_ir::Limit;
use std::ops::Range;

use petgraph::graphmap::DiGraphMap;
use purlin_ir::{Block, DominatorTree, Ir, Region};
use rustc_hash::{FxHashMap, FxHashSet};

/// The blocks that the search for a path from a write to a read looks at. Past it, there may be one.
const PATH_SEARCH: Limit = Limit::new("path-search", 256);

/// A point in a function. An op uses its operands at one, and defines its results at a later one.
/// Control only moves to a lower position inside a [`Repeat`].
pub(crate) type Position = u32;

/// A loop, or one block of a cycle of branches.
pub(crate) struct Repeat {
    /// A value that is defined before this position stays the same while the interval repeats.
    pub entered: Position,
    /// The whole loop or cycle.
    pub span: Range<Position>,
    /// The block, for a cycle of branches.
    pub block: Option<Block>,
    /// The repeat around this one.
    pub outer: Option<usize>,
}

/// A region's reachable blocks in groups: each cycle of branches is one, and no branch goes to an earlier group.
/// A block comes after those that dominate it. Each group says whether it is a cycle.
pub fn block_groups(ir: &Ir, region: Region) -> Vec<(Vec<Block>, bool)> {
    let tree = DominatorTree::new(ir, region);
    let ranks: FxHashMap<Block, usize> = tree.reverse_post_order().zip(0..).collect();
    let mut graph = DiGraphMap::<Block, (), rustc_hash::FxBuildHasher>::default();
    for block in tree.reverse_post_order() {
        graph.add_node(block);
        block.successors(ir).iter().for_each(|next| _ = graph.add_edge(block, *next, ()));
    }
    let groups = petgraph::algo::kosaraju_scc(&graph).into_iter().rev().map(|mut blocks| {
        blocks.sort_by_key(|block| ranks[block]);
        let is_cycle = blocks.len() > 1 || blocks[0].successors(ir).contains(&blocks[0]);
        (blocks, is_cycle)
    });
    groups.collect()
}

/// Whether control may go from the end of `from` to the start of `to` without entering `avoided`.
/// A search that grows large gives up and says that it may.
pub(crate) fn may_branch_to(ir: &Ir, from: Block, to: Block, avoided: Option<Block>) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![from]);
    while let Some(block) = pending.pop() {
        for &next in block.successors(ir).iter().filter(|next| Some(**next) != avoided) {
            if next == to || !PATH_SEARCH.allows(seen.len()) {
                return true;
            }
            pending.extend(seen.insert(next).then_some(next));
        }
    }
    false
}
