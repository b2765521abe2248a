//! Which definitions reach which uses on every path.

use rustc_hash::FxHashMap;

use crate::{Block, Ir, Op, Owner, Region, Value};

/// The dominator tree of the blocks of one region that its entry can reach.
#[derive(Clone, Debug, Default)]
pub struct DominatorTree {
    /// In depth-first preorder of the control-flow graph; every other vector is indexed like this one.
    blocks: Vec<Block>,
    numbers: FxHashMap<Block, usize>,
    parents: Vec<usize>,
    /// Each block's subtree is the range `first..first + size` of one preorder of the tree.
    subtrees: Vec<(usize, usize)>,
    post_order: Vec<Block>,
    /// Each block's position in `post_order`.
    finished: Vec<usize>,
}

impl DominatorTree {
    /// Builds the tree with the Semi-NCA algorithm, in nearly linear time and with no recursion.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let mut tree = Self::default();
        tree.search(ir, region);
        let count = tree.blocks.len();
        let mut semi: Vec<usize> = (0..count).collect();
        let (mut ancestors, mut labels, mut path) = (tree.parents.clone(), semi.clone(), Vec::new());
        for node in (1..count).rev() {
            for &predecessor in tree.blocks[node].predecessors(ir).filter_map(|block| tree.numbers.get(&block)) {
                // Nodes above `node` are linked to the forest: compress the path from the predecessor to its root.
                let mut top = predecessor;
                while top > node && ancestors[top] > node {
                    path.push(top);
                    top = ancestors[top];
                }
                while let Some(below) = path.pop() {
                    (labels[below], ancestors[below]) = (labels[below].min(labels[top]), ancestors[top]);
                    top = below;
                }
                semi[node] = semi[node].min(labels[predecessor]);
            }
            labels[node] = semi[node];
        }
        for (node, &bound) in semi.iter().enumerate().skip(1) {
            while tree.parents[node] > bound {
                tree.parents[node] = tree.parents[tree.parents[node]];
            }
        }
        tree.number_subtrees();
        tree
    }

    fn search(&mut self, ir: &Ir, region: Region) {
        let mut stack = Vec::new();
        let mut discovered = region.first_block(ir).map(|entry| (entry, 0));
        loop {
            if let Some((block, parent)) = discovered.take() {
                stack.push((self.blocks.len(), block.successors(ir).iter()));
                self.numbers.insert(block, self.blocks.len());
                self.blocks.push(block);
                self.parents.push(parent);
                self.finished.push(0);
            }
            let Some((number, successors)) = stack.last_mut() else { return };
            discovered = successors.find(|block| !self.numbers.contains_key(block)).map(|block| (*block, *number));
            if discovered.is_none() {
                self.finished[*number] = self.post_order.len();
                self.post_order.push(self.blocks[*number]);
                stack.pop();
            }
        }
    }

    /// A parent's number is below its children's, so two sweeps give the sizes and then the positions.
    fn number_subtrees(&mut self) {
        self.subtrees = vec![(0, 1); self.blocks.len()];
        for node in (1..self.blocks.len()).rev() {
            self.subtrees[self.parents[node]].1 += self.subtrees[node].1;
        }
        let mut next_free = vec![1; self.blocks.len()];
        for node in 1..self.blocks.len() {
            self.subtrees[node].0 = next_free[self.parents[node]];
            next_free[self.parents[node]] += self.subtrees[node].1;
            next_free[node] = self.subtrees[node].0 + 1;
        }
    }

    /// Whether the entry block reaches `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.numbers.contains_key(&block)
    }

    /// Whether every path from the entry to `later` passes `earlier`. That holds if there is no such path.
    pub fn dominates(&self, earlier: Block, later: Block) -> bool {
        match [earlier, later].map(|block| self.numbers.get(&block).map(|&node| self.subtrees[node])) {
            [Some((first, size)), Some((position, _))] => (first..first + size).contains(&position),
            [_, later] => later.is_none(),
        }
    }

    /// Whether an edge between two reachable blocks goes against [`reverse_post_order`](Self::reverse_post_order).
    /// Every cycle has such an edge, also one with several entries.
    pub fn is_retreating(&self, from: Block, to: Block) -> bool {
        let [from, to] = [from, to].map(|block| self.numbers.get(&block).map(|&node| self.finished[node]));
        from.is_some() && from <= to
    }

    /// The nearest other block that dominates a reachable block.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.numbers.get(&block).filter(|&&node| node > 0).map(|&node| self.blocks[self.parents[node]])
    }

    /// The reachable blocks, each followed by all that it dominates.
    pub fn preorder(&self) -> Vec<Block> {
        let mut order = self.blocks.clone();
        self.blocks.iter().zip(&self.subtrees).for_each(|(block, (first, _))| order[*first] = *block);
        order
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_post_order(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator {
        self.post_order.iter().rev().copied()
    }
}

/// Answers dominance questions across nested regions. It is valid until blocks or branches change.
#[derive(Debug, Default)]
pub struct Dominance {
    trees: FxHashMap<Region, DominatorTree>,
}

impl Dominance {
    /// The tree of a region, which is built on first use.
    pub fn tree(&mut self, ir: &Ir, region: Region) -> &DominatorTree {
        self.trees.entry(region).or_insert_with(|| DominatorTree::new(ir, region))
    }

    /// Whether the entry of its region reaches a block.
    pub fn is_reachable(&mut self, ir: &Ir, block: Block) -> bool {
        block.is_entry(ir) || block.parent_region(ir).is_some_and(|region| self.tree(ir, region).is_reachable(block))
    }

    /// Whether `user` may have `value` as an operand, if no isolated op stands between them.
    pub fn value_dominates(&mut self, ir: &Ir, value: Value, user: Op) -> bool {
        match value.owner(ir) {
            Owner::Op(op) => self.reaches(ir, op.parent_block(ir), Some(op), user),
            Owner::Block(block) => self.reaches(ir, Some(block), None, user),
        }
    }

    /// Whether `earlier` has finished on every path to `later`.
    pub fn op_dominates(&mut self, ir: &Ir, earlier: Op, later: Op) -> bool {
        self.reaches(ir, earlier.parent_block(ir), Some(earlier), later)
    }

    fn reaches(&mut self, ir: &Ir, block: Option<Block>, after: Option<Op>, user: Op) -> bool {
        let Some((block, region)) = block.and_then(|block| Some((block, block.parent_region(ir)?))) else {
            return false;
        };
        let Some(user) = region.ancestor_of(ir, user) else { return false };
        match user.parent_block(ir).filter(|other| *other != block) {
            Some(other) => block.is_entry(ir) || self.tree(ir, region).dominates(block, other),
            None => after.is_none_or(|op| op.is_before(ir, user)) || region.is_graph(ir),
        }
    }
}
