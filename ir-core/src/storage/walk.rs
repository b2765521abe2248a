//! Walks over nested ops, which follow the arena's links and need no stack.

use crate::{Block, Ir, Op, Region};

/// A step of a [`Walk`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    /// Before the ops nested in this one.
    Enter(Op),
    /// After the ops nested in this one.
    Exit(Op),
}

/// Enters and exits an op and each op nested in it, in the order of the text.
#[derive(Clone)]
pub struct Walk<'a> {
    ir: &'a Ir,
    root: Op,
    last: Option<Visit>,
}

impl Walk<'_> {
    /// Passes over the regions, and the exit, of the op that was just entered.
    pub fn skip_regions(&mut self) {
        if let Some(Visit::Enter(op)) = self.last {
            self.last = Some(Visit::Exit(op));
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = Visit;

    #[inline]
    fn next(&mut self) -> Option<Visit> {
        let ir = self.ir;
        let visit = match self.last {
            None => Visit::Enter(self.root),
            Some(Visit::Enter(op)) => first_op(ir, op.regions(ir)).map_or(Visit::Exit(op), Visit::Enter),
            Some(Visit::Exit(op)) if op == self.root => return None,
            Some(Visit::Exit(op)) => match op.next(ir) {
                Some(next) => Visit::Enter(next),
                None => after_block(ir, op.parent_block(ir)?)?,
            },
        };
        self.last = Some(visit);
        self.last
    }
}

#[inline]
fn first_op(ir: &Ir, regions: &[Region]) -> Option<Op> {
    regions.iter().find_map(|region| region.blocks(ir).find_map(|block| block.first_op(ir)))
}

fn after_block(ir: &Ir, block: Block) -> Option<Visit> {
    let region = block.parent_region(ir)?;
    let parent = region.parent_op(ir)?;
    let next = std::iter::successors(block.next(ir), |block| block.next(ir))
        .find_map(|block| block.first_op(ir))
        .or_else(|| first_op(ir, &parent.regions(ir)[region.position(ir) + 1..]));
    Some(next.map_or(Visit::Exit(parent), Visit::Enter))
}

impl Op {
    /// Both the entry and the exit of this op and of all ops in it.
    pub fn visit(self, ir: &Ir) -> Walk<'_> {
        Walk { ir, root: self, last: None }
    }

    /// This op and all ops in it, each before those that it holds.
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.visit(ir).filter_map(|visit| if let Visit::Enter(op) = visit { Some(op) } else { None })
    }

    /// This op and all ops in it, each after those that it holds.
    pub fn walk_post_order(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.visit(ir).filter_map(|visit| if let Visit::Exit(op) = visit { Some(op) } else { None })
    }

    /// The blocks of this op's own regions.
    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        self.regions(ir).iter().flat_map(|region| region.blocks(ir))
    }
}

impl Block {
    /// All ops in the block at any depth, each before those that it holds.
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.ops(ir).flat_map(|op| op.walk(ir))
    }
}

impl Region {
    /// All ops in the region at any depth, each before those that it holds.
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.ops(ir).flat_map(|op| op.walk(ir))
    }
}
