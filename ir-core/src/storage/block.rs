//! Reading a block and a region.

use std::iter::successors;

use crate::{Block, Ir, Op, Region, Traits, Value};

impl Block {
    /// Whether the block has been erased. No other question may be asked of an erased block.
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.blocks[self].erased
    }

    /// All arguments.
    #[inline]
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        &ir.block(self).arguments
    }

    /// One argument.
    #[inline]
    pub fn argument(self, ir: &Ir, position: usize) -> Value {
        self.arguments(ir)[position]
    }

    /// The ops in order, without those nested in them.
    #[inline]
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        successors(self.first_op(ir), |op| op.next(ir))
    }

    /// The first op.
    #[inline]
    pub fn first_op(self, ir: &Ir) -> Option<Op> {
        ir.block(self).first
    }

    /// The last op.
    #[inline]
    pub fn last_op(self, ir: &Ir) -> Option<Op> {
        ir.block(self).last
    }

    /// The last op, if it is or might be a terminator.
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        self.last_op(ir).filter(|op| op.might_have(ir, Traits::TERMINATOR))
    }

    /// The region that holds the block.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        ir.block(self).parent
    }

    /// The op whose region holds the block.
    #[inline]
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        self.parent_region(ir)?.parent_op(ir)
    }

    /// The block after this one in its region.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Block> {
        ir.block(self).next
    }

    /// The block before this one in its region.
    pub fn prev(self, ir: &Ir) -> Option<Block> {
        ir.block(self).prev
    }

    /// Whether this is the first block of its region.
    pub fn is_entry(self, ir: &Ir) -> bool {
        self.prev(ir).is_none()
    }

    /// The blocks that this one may branch to.
    pub fn successors(self, ir: &Ir) -> &[Block] {
        self.last_op(ir).map_or(&[], |op| op.successors(ir))
    }

    /// The ops that branch here, once per edge.
    pub fn incoming_branches(self, ir: &Ir) -> &[Op] {
        &ir.block(self).branches
    }

    /// Each edge into the block, as the branch and the position of the block among its successors.
    pub fn incoming_edges(self, ir: &Ir) -> impl Iterator<Item = (Op, usize)> + Clone {
        let data = ir.block(self);
        data.branches.iter().zip(&data.edges).map(|(&op, edge)| (op, (edge - ir.extras(op).successors.start) as usize))
    }

    /// The blocks that branch here, once per edge.
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        self.incoming_branches(ir).iter().filter_map(|op| op.parent_block(ir))
    }

    /// The op of this block that is `op` or holds it.
    pub fn ancestor_of(self, ir: &Ir, op: Op) -> Option<Op> {
        op.ancestors(ir).find(|op| op.parent_block(ir) == Some(self))
    }
}

impl Region {
    /// The blocks in order.
    #[inline]
    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        successors(self.first_block(ir), |block| block.next(ir))
    }

    /// The entry block, unless the region is empty.
    #[inline]
    pub fn first_block(self, ir: &Ir) -> Option<Block> {
        ir.regions[self].first
    }

    /// The last block, unless the region is empty.
    pub fn last_block(self, ir: &Ir) -> Option<Block> {
        ir.regions[self].last
    }

    /// The entry block of a region that is known to have one.
    #[inline]
    #[track_caller]
    pub fn entry(self, ir: &Ir) -> Block {
        self.first_block(ir).expect("the region is empty")
    }

    /// The block of a region that has exactly one.
    #[inline]
    pub fn only_block(self, ir: &Ir) -> Option<Block> {
        self.first_block(ir).filter(|first| self.last_block(ir) == Some(*first))
    }

    /// Whether the region has no block.
    pub fn is_empty(self, ir: &Ir) -> bool {
        self.first_block(ir).is_none()
    }

    /// The entry block's arguments.
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        self.first_block(ir).map_or(&[], |entry| entry.arguments(ir))
    }

    /// The ops of all blocks in order, without those nested in them.
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// The op that owns the region.
    #[inline]
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        ir.regions[self].parent
    }

    /// Which of its op's regions this is.
    #[inline]
    pub fn position(self, ir: &Ir) -> usize {
        ir.regions[self].position as usize
    }

    /// This region, the one around its op, and so on outwards.
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Region> + Clone {
        successors(Some(self), |region| region.parent_op(ir)?.parent_region(ir))
    }

    /// Whether `other` is this region or is nested in it.
    pub fn contains(self, ir: &Ir, other: Region) -> bool {
        other.ancestors(ir).any(|region| region == self)
    }

    /// The op directly in this region that is `op` or holds it.
    pub fn ancestor_of(self, ir: &Ir, op: Op) -> Option<Op> {
        op.ancestors(ir).find(|op| op.parent_region(ir) == Some(self))
    }

    /// Whether ops may use values that are defined after them. That of an unregistered op may, if it is one block.
    pub fn is_graph(self, ir: &Ir) -> bool {
        self.only_block(ir).is_some() && self.parent_op(ir).is_some_and(|op| op.might_have(ir, Traits::GRAPH_REGIONS))
    }
}
