//! Walks over nested ops, which follow the arena's links and need no stack.

use super::NO_EXTRAS;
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
    #[inline]
    pub fn skip_regions(&mut self) {
        if let Some(Visit::Enter(op)) = self.last {
            self.last = Some(Visit::Exit(op));
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = Visit;

    #[inline(always)]
    fn next(&mut self) -> Option<Visit> {
        let ir = self.ir;
        let visit = match self.last {
            None => Visit::Enter(self.root),
            Some(Visit::Enter(op)) => first_nested(ir, op).map_or(Visit::Exit(op), Visit::Enter),
            Some(Visit::Exit(op)) if op == self.root => return None,
            Some(Visit::Exit(op)) => after(ir, op)?,
        };
        self.last = Some(visit);
        self.last
    }
}

/// The entries of a [`Walk`] alone, in fewer steps.
#[derive(Clone)]
struct PreOrder<'a> {
    ir: &'a Ir,
    root: Op,
    next: Option<Op>,
}

impl Iterator for PreOrder<'_> {
    type Item = Op;

    #[inline(always)]
    fn next(&mut self) -> Option<Op> {
        let op = self.next?;
        let data = &self.ir.ops[op];
        let is_plain = data.extras == NO_EXTRAS && data.next.is_some() && op != self.root;
        self.next = if is_plain { data.next } else { next_in_pre_order(self.ir, self.root, op) };
        Some(op)
    }
}

fn next_in_pre_order(ir: &Ir, root: Op, mut op: Op) -> Option<Op> {
    if let Some(nested) = first_nested(ir, op) {
        return Some(nested);
    }
    while op != root {
        match after(ir, op)? {
            Visit::Enter(next) => return Some(next),
            Visit::Exit(parent) => op = parent,
        }
    }
    None
}

#[inline(always)]
fn first_nested(ir: &Ir, op: Op) -> Option<Op> {
    let regions = ir.extras(op).regions;
    if regions.len == 0 { None } else { first_op(ir, None, &ir.region_pool[regions.range()]) }
}

/// The first op of `block` and the blocks after it, or else of the regions.
#[inline]
fn first_op(ir: &Ir, mut block: Option<Block>, mut regions: &[Region]) -> Option<Op> {
    loop {
        match block.map(|block| &ir.blocks[block]) {
            Some(data) if data.first.is_some() => return data.first,
            Some(data) => block = data.next,
            None => block = ir.regions[*regions.split_off_first()?].first,
        }
    }
}

/// What follows the exit of an op.
#[inline(always)]
fn after(ir: &Ir, op: Op) -> Option<Visit> {
    let data = &ir.ops[op];
    match data.next {
        Some(next) => Some(Visit::Enter(next)),
        None => after_block(ir, data.parent?),
    }
}

#[inline(always)]
fn after_block(ir: &Ir, block: Block) -> Option<Visit> {
    let block = &ir.blocks[block];
    let region = &ir.regions[block.parent?];
    let parent = region.parent?;
    let regions = ir.extras(parent).regions;
    if block.next.is_none() && region.position + 1 == regions.len {
        return Some(Visit::Exit(parent));
    }
    let later = &ir.region_pool[regions.range()][region.position as usize + 1..];
    Some(first_op(ir, block.next, later).map_or(Visit::Exit(parent), Visit::Enter))
}

impl Op {
    /// Both the entry and the exit of this op and of all ops in it.
    #[inline]
    pub fn visit(self, ir: &Ir) -> Walk<'_> {
        Walk { ir, root: self, last: None }
    }

    /// This op and all ops in it, each before those that it holds.
    #[inline]
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        PreOrder { ir, root: self, next: Some(self) }
    }

    /// This op and all ops in it, each after those that it holds.
    #[inline]
    pub fn walk_post_order(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.visit(ir).filter_map(|visit| if let Visit::Exit(op) = visit { Some(op) } else { None })
    }

    /// The blocks of this op's own regions.
    #[inline]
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
