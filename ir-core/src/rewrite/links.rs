//! The arena's linked lists: uses of a value, ops of a block, blocks of a region.

use crate::storage::{Link, Span};
use crate::{Block, Change, Ir, Op, Point, Region, Use, Value};

/// The gap between the order numbers of ops that are added at either end of a block.
const ORDER_GAP: u64 = 1 << 28;
/// The most of a gap that an insertion takes, which leaves room for a long run of insertions before one op.
const ORDER_STEP: u64 = 1 << 12;

impl Ir {
    #[inline]
    pub(super) fn link_use(&mut self, operand: Use, value: Value) {
        let next = self.value(value).first_use;
        self.values[value].first_use = Some(operand);
        self.operand_pool[operand] = value;
        let link = &mut self.links[operand];
        (link.prev, link.next) = (None, next);
        if let Some(next) = next {
            self.links[next].prev = Some(operand);
        }
    }

    #[inline]
    pub(super) fn unlink_use(&mut self, operand: Use) {
        let Link { prev, next, .. } = self.links[operand];
        let value = self.operand_pool[operand];
        match prev {
            Some(prev) => self.links[prev].next = next,
            None => self.values[value].first_use = next,
        }
        if let Some(next) = next {
            self.links[next].prev = prev;
        }
        self.journal.record(Change::UseDropped(value));
    }

    /// Gives `user` a new run of the operand pool.
    #[inline]
    pub(super) fn push_operands(&mut self, user: Op, values: &[Value]) -> Span {
        let start = self.links.len() as u32;
        for &value in values {
            self.operand_pool.push(value);
            let operand = self.links.push(Link { user, prev: None, next: None });
            self.link_use(operand, value);
        }
        Span { start, len: values.len() as u32 }
    }

    /// Gives `branch` a new run of the successor pool.
    #[inline]
    pub(super) fn push_successors(&mut self, branch: Op, targets: &[Block]) -> Span {
        let span = Span::push(&mut self.successor_pool, targets.iter().copied());
        for edge in span.range() {
            self.edge_positions.push(0);
            self.link_edge(edge, branch);
        }
        span
    }

    /// Lists an entry of the successor pool among the edges into its block.
    pub(super) fn link_edge(&mut self, edge: usize, branch: Op) {
        let target = &mut self.blocks[self.successor_pool[edge]];
        self.edge_positions[edge] = target.edges.len() as u32;
        target.branches.push(branch);
        target.edges.push(edge as u32);
    }

    pub(super) fn unlink_edge(&mut self, edge: usize) {
        let (target, position) = (&mut self.blocks[self.successor_pool[edge]], self.edge_positions[edge]);
        target.branches.swap_remove(position as usize);
        target.edges.swap_remove(position as usize);
        if let Some(&moved) = target.edges.get(position as usize) {
            self.edge_positions[moved as usize] = position;
        }
    }

    pub(super) fn link_op(&mut self, op: Op, point: Point) {
        let Some(block) = point.block(self) else { return };
        let (prev, next) = match point {
            Point::Before(next) => (next.prev(self), Some(next)),
            _ => (block.last_op(self), None),
        };
        let data = &mut self.ops[op];
        (data.parent, data.prev, data.next) = (Some(block), prev, next);
        *prev.map_or(&mut self.blocks[block].first, |prev| &mut self.ops[prev].next) = Some(op);
        *next.map_or(&mut self.blocks[block].last, |next| &mut self.ops[next].prev) = Some(op);
        let [low, high] = [prev, next].map(|op| op.map(|op| self.ops[op].order));
        self.ops[op].order = match (low, high) {
            (None, None) => u64::MAX / 2,
            (Some(low), None) => low + ORDER_GAP,
            (None, Some(high)) => high - ORDER_GAP,
            (Some(low), Some(high)) if high - low > 1 => low + ((high - low) / 2).min(ORDER_STEP),
            (Some(low), Some(_)) => self.spread_orders(op, low),
        };
        self.journal.record(Change::Inserted(op));
        self.outdate_analyses_around(op);
    }

    /// Renumbers the shortest run from `first` whose span exceeds its length squared, and returns `first`'s number.
    /// That is Dietz and Sleator's rule, which costs a logarithm per insertion on average.
    fn spread_orders(&mut self, first: Op, low: u64) -> u64 {
        let (mut count, mut end) = (1, first.next(self));
        while let Some(op) = end.filter(|op| self.op(*op).order - low <= (count + 1) * (count + 1)) {
            (count, end) = (count + 1, op.next(self));
        }
        let step = end.map_or(ORDER_GAP, |end| (self.op(end).order - low) / (count + 1));
        let mut next = Some(first);
        for position in 1..=count {
            let data = &mut self.ops[next.expect("the run was counted")];
            (data.order, next) = (low + position * step, data.next);
        }
        low + step
    }

    pub(super) fn unlink_op(&mut self, op: Op) {
        let data = &mut self.ops[op];
        let (Some(block), prev, next) = (data.parent.take(), data.prev.take(), data.next.take()) else { return };
        *prev.map_or(&mut self.blocks[block].first, |prev| &mut self.ops[prev].next) = next;
        *next.map_or(&mut self.blocks[block].last, |next| &mut self.ops[next].prev) = prev;
    }

    pub(super) fn link_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        let prev = next.map_or(region.last_block(self), |next| next.prev(self));
        let data = &mut self.blocks[block];
        (data.parent, data.prev, data.next) = (Some(region), prev, next);
        let ends = &mut self.regions[region];
        *prev.map_or(&mut ends.first, |prev| &mut self.blocks[prev].next) = Some(block);
        *next.map_or(&mut ends.last, |next| &mut self.blocks[next].prev) = Some(block);
        self.journal.touch();
        self.outdate_analyses(region.parent_op(self));
    }

    pub(super) fn unlink_block(&mut self, block: Block) {
        let data = &mut self.blocks[block];
        let (Some(region), prev, next) = (data.parent.take(), data.prev.take(), data.next.take()) else { return };
        let ends = &mut self.regions[region];
        *prev.map_or(&mut ends.first, |prev| &mut self.blocks[prev].next) = next;
        *next.map_or(&mut ends.last, |next| &mut self.blocks[next].prev) = prev;
        self.journal.blocks_removed += 1;
        self.journal.touch();
        self.outdate_analyses(region.parent_op(self));
    }
}
