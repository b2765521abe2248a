//! Creating, moving and erasing blocks and regions.

use crate::storage::{BlockData, RegionData, ValueData};
use crate::{Block, Location, Op, OpDef, OpState, Owner, Point, Region, Rewriter, Traits, Type, Value};

impl Rewriter<'_> {
    /// An empty region that belongs to no op yet; see [`OpState::regions`].
    pub fn new_region(&mut self) -> Region {
        self.ir.regions.push(RegionData::default())
    }

    /// An empty block that is in no region yet.
    pub fn new_detached_block(&mut self, argument_types: &[Type]) -> Block {
        let block = self.ir.blocks.push(BlockData::default());
        for &ty in argument_types {
            self.add_argument(block, ty);
        }
        block
    }

    /// An empty block at the end of a region.
    pub fn new_block(&mut self, region: Region, argument_types: &[Type]) -> Block {
        let block = self.new_detached_block(argument_types);
        self.ir.link_block(block, region, None);
        block
    }

    /// Adds a block to a region, and runs `build` in it with its arguments.
    pub fn build_block(
        &mut self,
        region: Region,
        argument_types: &[Type],
        build: impl FnOnce(&mut Self, &[Value]),
    ) -> Block {
        let block = self.new_block(region, argument_types);
        let arguments = crate::Values::from_slice(block.arguments(self));
        self.at(Point::End(block), |rw| build(rw, &arguments));
        block
    }

    /// Adds an argument after the existing ones.
    pub fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        self.insert_argument(block, block.arguments(self).len(), ty)
    }

    /// Adds an argument at a position.
    pub fn insert_argument(&mut self, block: Block, position: usize, ty: Type) -> Value {
        let ir = &mut *self.ir;
        let owner = Some(Owner::Block(block));
        let value = ir.values.push(ValueData { ty, first_use: None, owner, position: position as u32 });
        let data = &mut ir.blocks[block];
        data.arguments[position..].iter().for_each(|later| ir.values[*later].position += 1);
        data.arguments.insert(position, value);
        data.argument_locations.insert(position, self.location);
        ir.journal.touch();
        ir.outdate_analyses(block.parent_op(ir));
        value
    }

    /// Sets the location of a block's argument.
    pub fn set_argument_location(&mut self, block: Block, position: usize, location: Location) {
        self.ir.blocks[block].argument_locations[position] = location;
    }

    /// Removes the arguments at the positions that `erase` picks, which must be unused.
    pub fn erase_arguments(&mut self, block: Block, mut erase: impl FnMut(usize) -> bool) {
        let locations = std::mem::take(&mut self.ir.blocks[block].argument_locations);
        let mut kept_locations = smallvec::SmallVec::new();
        let kept = self.erase_values(block.arguments(self).into(), |position| {
            let erased = erase(position);
            kept_locations.extend((!erased).then_some(locations[position]));
            erased
        });
        let data = &mut self.ir.blocks[block];
        (data.arguments, data.argument_locations) = (kept, kept_locations);
        self.note_owner_changed(Owner::Block(block));
    }

    /// Moves a block into a region: before one of its blocks, or else to its end.
    pub fn move_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        if before != Some(block) {
            self.ir.unlink_block(block);
            self.ir.link_block(block, region, before);
        }
    }

    /// Moves all blocks of `from` into `to`: before one of its blocks, or else to its end.
    pub fn move_blocks(&mut self, from: Region, to: Region, before: Option<Block>) {
        while let Some(block) = from.first_block(self).filter(|_| from != to) {
            self.move_block(block, to, before);
        }
    }

    /// Moves `first` and the ops after it to a new block, which follows theirs.
    pub fn split_block_before(&mut self, first: Op) -> Block {
        let old = first.parent_block(self).expect("the op is in a block");
        let new = self.new_detached_block(&[]);
        self.move_block(new, old.parent_region(self).expect("the block is in a region"), old.next(self));
        let (point, mut next) = (self.point, Some(first));
        while let Some(op) = next {
            next = op.next(self);
            self.move_op(op, Point::End(new));
        }
        self.point = point;
        new
    }

    /// Moves a block's ops to a point, with `arguments` for its arguments, and erases the block.
    #[track_caller]
    pub fn inline_block(&mut self, block: Block, point: Point, arguments: &[Value]) {
        assert_eq!(block.arguments(self).len(), arguments.len(), "one value per block argument");
        for (position, &value) in arguments.iter().enumerate() {
            self.replace_all_uses(block.argument(self, position), value);
        }
        let resume = if self.point == Point::End(block) { point } else { self.point };
        while let Some(op) = block.first_op(self) {
            self.move_op(op, point);
        }
        self.point = resume;
        self.erase_blocks(&[block]);
    }

    /// Erases blocks and their ops. They may refer to each other, but nothing else may refer to them.
    #[track_caller]
    pub fn erase_blocks(&mut self, blocks: &[Block]) {
        let ops = blocks.iter().flat_map(|block| block.ops(self));
        let doomed: Vec<Op> = ops.flat_map(|op| op.walk_post_order(self)).collect();
        blocks.iter().for_each(|&block| self.ir.unlink_block(block));
        self.destroy(&doomed, blocks);
    }

    /// Erases all blocks of a region.
    #[track_caller]
    pub fn clear_region(&mut self, region: Region) {
        let blocks: Vec<Block> = region.blocks(self).collect();
        self.erase_blocks(&blocks);
    }

    /// Gives a region a block if it has none, and ends that with an empty `terminator` if it has no terminator.
    pub fn ensure_terminator(&mut self, region: Region, terminator: &'static OpDef) {
        let block = region.last_block(self).unwrap_or_else(|| self.new_block(region, &[]));
        if !block.last_op(self).is_some_and(|last| last.has(self, Traits::TERMINATOR)) {
            self.at(Point::End(block), |rw| rw.create(OpState::new(terminator)));
        }
    }
}
