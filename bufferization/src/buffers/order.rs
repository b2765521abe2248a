//! Which ops come first and last among those that touch a buffer, and which blocks may run again.

use purlin_ir::{Block, DominatorTree, Ir, Op, Value, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use purlin_in_place::block_groups;

/// Numbers the reachable ops so that those which a block dominates, nested ones included, are consecutive.
pub(super) struct Order(FxHashMap<Op, u32>);

/// The first and the last of some ops, with their numbers. A block that dominates these two dominates all.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub first: (u32, Op),
    pub last: (u32, Op),
}

impl Span {
    pub fn join(a: Option<Span>, b: Option<Span>) -> Option<Span> {
        let both = a.zip(b).map(|(a, b)| Span { first: a.first.min(b.first), last: a.last.max(b.last) });
        both.or(a).or(b)
    }
}

impl Order {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let mut order = Self(FxHashMap::default());
        order.number(ir, root);
        order
    }

    fn number(&mut self, ir: &Ir, op: Op) {
        self.0.insert(op, self.0.len() as u32);
        for &region in op.regions(ir) {
            let mut number_block = |block: Block| with_stack(|| block.ops(ir).for_each(|op| self.number(ir, op)));
            match region.only_block(ir) {
                Some(block) => number_block(block),
                None => DominatorTree::new(ir, region).preorder().into_iter().for_each(number_block),
            }
        }
    }

    /// The span of a value's definition, and of its users that `counts` picks.
    pub fn span(&self, ir: &Ir, value: Value, counts: impl Fn(&Op) -> bool) -> Option<Span> {
        let definition = value.defining_op(ir).or_else(|| value.parent_block(ir)?.first_op(ir));
        let ops = value.users(ir).filter(counts).chain(definition);
        let spans = ops.map(|op| self.0.get(&op).map(|&number| Span { first: (number, op), last: (number, op) }));
        spans.fold(None, Span::join)
    }
}

/// The blocks in `root` that are in a loop of branches.
pub(super) fn blocks_in_cycles(ir: &Ir, root: Op) -> FxHashSet<Block> {
    let branching = root.walk(ir).flat_map(|op| op.regions(ir)).filter(|region| region.only_block(ir).is_none());
    let cycles = branching.flat_map(|region| block_groups(ir, *region)).filter(|(_, is_cycle)| *is_cycle);
    cycles.flat_map(|(blocks, _)| blocks).collect()
}
