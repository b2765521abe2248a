//! The one way to change IR.

mod arenas;
mod blocks;
mod clone;
mod create;
mod journal;
mod links;
mod ops;

use std::ops::Deref;

pub use clone::Mapping;
pub use create::OpState;
pub(crate) use journal::Journal;
pub use journal::{Change, Listener};

use crate::{Block, Diagnostic, Ir, Location, Op, Owner, Value};

/// A gap between ops, where new ones go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// Just before an op.
    Before(Op),
    /// After the last op of a block.
    End(Block),
    /// Nowhere: new ops are detached.
    Detached,
}

impl Point {
    /// Just after an op.
    pub fn after(ir: &Ir, op: Op) -> Point {
        op.next(ir).map(Point::Before).or(op.parent_block(ir).map(Point::End)).unwrap_or(Point::Detached)
    }

    /// Before the first op of a block.
    pub fn start(ir: &Ir, block: Block) -> Point {
        block.first_op(ir).map_or(Point::End(block), Point::Before)
    }

    /// The earliest point at which a value is available.
    pub fn after_definition(ir: &Ir, value: Value) -> Point {
        match value.owner(ir) {
            Owner::Op(op) => Point::after(ir, op),
            Owner::Block(block) => Point::start(ir, block),
        }
    }

    /// The block that the point is in.
    pub fn block(self, ir: &Ir) -> Option<Block> {
        match self {
            Point::Before(op) => op.parent_block(ir),
            Point::End(block) => Some(block),
            Point::Detached => None,
        }
    }
}

/// Builds and changes IR, and tells [`Listener`]s of every change. It dereferences to the [`Ir`].
pub struct Rewriter<'a> {
    pub(crate) ir: &'a mut Ir,
    /// Where new ops go. It stays valid when the op that it names is erased or moved.
    pub point: Point,
    /// The location of new ops and block arguments.
    pub location: Location,
}

impl Deref for Rewriter<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(ir: &'a mut Ir) -> Self {
        Self { ir, point: Point::Detached, location: Location::UNKNOWN }
    }

    /// Builds just before `op`, with its location.
    pub fn before(&mut self, op: Op) {
        (self.point, self.location) = (Point::Before(op), op.location(self));
    }

    /// Builds just after `op`, with its location.
    pub fn after(&mut self, op: Op) {
        (self.point, self.location) = (Point::after(self, op), op.location(self));
    }

    /// Builds at the start of `block`.
    pub fn at_start(&mut self, block: Block) {
        self.point = Point::start(self, block);
    }

    /// Builds at the end of `block`.
    pub fn at_end(&mut self, block: Block) {
        self.point = Point::End(block);
    }

    /// Runs `build` at another point, and then comes back to this point and location.
    pub fn at<T>(&mut self, point: Point, build: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (std::mem::replace(&mut self.point, point), self.location);
        let result = build(self);
        (self.point, self.location) = saved;
        result
    }

    /// Keeps a warning, a remark or an error that does not stop the pass, for [`Ir::take_diagnostics`].
    pub fn report(&mut self, diagnostic: Diagnostic) {
        let diagnostic = diagnostic.resolved(self);
        self.ir.diagnostics.push(diagnostic);
    }

    /// Adds to one of the running pass's statistics.
    pub fn count(&mut self, statistic: &'static str, amount: u64) {
        match self.ir.statistics.iter_mut().find(|(name, _)| *name == statistic) {
            Some((_, total)) => *total += amount,
            None => self.ir.statistics.push((statistic, amount)),
        }
    }
}
