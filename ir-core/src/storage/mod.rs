//! The arena that holds a module, and read access to it.
//!
//! Handles are never reused, so using an erased one is always caught. Debug builds also catch one of another arena.
//! All changes go through a [`Rewriter`].

mod block;
mod op;
mod table;
mod value;
mod walk;

use std::ops::{Deref, Range};
use std::sync::Arc;

use smallvec::SmallVec;

pub(crate) use table::Handle;
use table::{ArenaId, Table, handle, misused};
pub use walk::{Visit, Walk};

use crate::rewrite::Journal;
use crate::{Attr, Context, Diagnostic, Location, Name, OpDef, OpKind, Rewriter, Type};

handle! {
    /// An operation.
    Op
}
handle! {
    /// An SSA value: an op's result or a block's argument.
    Value
}
handle! {
    /// A list of ops with arguments.
    Block
}
handle! {
    /// A list of blocks that an op owns.
    Region
}
handle! {
    /// One operand of one op. It is valid until that op's number of operands changes.
    Use
}

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// A slice of one of the arena's pools.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub const EMPTY: Span = Span { start: 0, len: 0 };

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    /// Appends items to a pool, and returns where they are.
    #[inline]
    pub fn push<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Span {
        let start = pool.len();
        // The lists are short, and `extend` takes longer to start than these take to end.
        items.into_iter().for_each(|item| pool.push(item));
        let end = u32::try_from(pool.len()).expect("more than 2^32 entries in a pool");
        Span { start: start as u32, len: end - start as u32 }
    }
}

/// In a release build this fills one cache line.
pub(crate) struct OpData {
    pub def: &'static OpDef,
    pub location: Location,
    /// Increases along a block, with gaps, so that insertion seldom renumbers.
    pub order: u64,
    pub parent: Option<Block>,
    pub prev: Option<Op>,
    pub next: Option<Op>,
    pub operands: Span,
    pub results: Span,
    /// The first of the definition's property slots.
    pub properties: u32,
    /// A position in [`Ir::extras`]. All ops that have none of those parts share [`NO_EXTRAS`].
    pub extras: u32,
    pub kind: OpKind,
    pub erased: bool,
}

const _: () = assert!(cfg!(debug_assertions) || size_of::<OpData>() <= 64);

/// The parts that most ops lack.
#[derive(Clone, Copy)]
pub(crate) struct Extras {
    pub regions: Span,
    pub successors: Span,
    /// A dictionary of the discardable attributes.
    pub attrs: Attr,
    /// The name of an unregistered op.
    pub name: Option<Name>,
}

pub(crate) const NO_EXTRAS: u32 = 0;

impl Extras {
    pub const NONE: Self =
        Self { regions: Span::EMPTY, successors: Span::EMPTY, attrs: Attr::EMPTY_DICTIONARY, name: None };
}

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The value is a result of this op.
    Op(Op),
    /// The value is an argument of this block.
    Block(Block),
}

pub(crate) struct ValueData {
    pub ty: Type,
    pub first_use: Option<Use>,
    /// `None` once erased.
    pub owner: Option<Owner>,
    pub position: u32,
}

/// An operand's place in the doubly linked list of its value's uses.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub user: Op,
    pub prev: Option<Use>,
    pub next: Option<Use>,
}

#[derive(Default)]
pub(crate) struct BlockData {
    pub parent: Option<Region>,
    pub prev: Option<Block>,
    pub next: Option<Block>,
    pub first: Option<Op>,
    pub last: Option<Op>,
    pub arguments: Values,
    pub argument_locations: SmallVec<[Location; 2]>,
    /// One entry per edge into the block.
    pub branches: SmallVec<[Op; 4]>,
    /// For each of those, its place in the successor pool.
    pub edges: SmallVec<[u32; 4]>,
    pub erased: bool,
}

#[derive(Default)]
pub(crate) struct RegionData {
    pub parent: Option<Op>,
    pub position: u32,
    pub first: Option<Block>,
    pub last: Option<Block>,
}

/// The ops, values, blocks and regions of one module. It dereferences to its [`Context`].
pub struct Ir {
    ctx: Arc<Context>,
    pub(crate) ops: Table<Op, OpData>,
    pub(crate) extras: Vec<Extras>,
    pub(crate) values: Table<Value, ValueData>,
    pub(crate) blocks: Table<Block, BlockData>,
    pub(crate) regions: Table<Region, RegionData>,
    pub(crate) operand_pool: Table<Use, Value>,
    pub(crate) links: Table<Use, Link>,
    pub(crate) result_pool: Vec<Value>,
    pub(crate) region_pool: Vec<Region>,
    pub(crate) successor_pool: Vec<Block>,
    /// For each of those, its position among the edges into its block.
    pub(crate) edge_positions: Vec<u32>,
    pub(crate) property_pool: Vec<Option<Attr>>,
    /// Whether the arena holds a part of a module, which one thread works on.
    pub(crate) is_part: bool,
    /// In a part of a module: detached ops that stand for the symbols of other parts.
    pub(crate) declarations: Vec<Op>,
    pub(crate) journal: Journal,
    pub(crate) analyses: std::sync::Mutex<crate::analysis::Analyses>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) statistics: Vec<(&'static str, u64)>,
    /// What the parsed file held for other tools, which is printed back unchanged.
    pub(crate) external_resources: crate::text::ExternalResources,
}

impl Deref for Ir {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.ctx
    }
}

impl Ir {
    /// An empty arena.
    pub fn new(ctx: impl Into<Arc<Context>>) -> Self {
        let arena = ArenaId::new();
        Self {
            ctx: ctx.into(),
            ops: Table::new(arena),
            extras: vec![Extras::NONE],
            values: Table::new(arena),
            blocks: Table::new(arena),
            regions: Table::new(arena),
            operand_pool: Table::new(arena),
            links: Table::new(arena),
            result_pool: Vec::new(),
            region_pool: Vec::new(),
            successor_pool: Vec::new(),
            edge_positions: Vec::new(),
            property_pool: Vec::new(),
            is_part: false,
            declarations: Vec::new(),
            journal: Journal::default(),
            analyses: Default::default(),
            diagnostics: Vec::new(),
            statistics: Vec::new(),
            external_resources: Default::default(),
        }
    }

    /// Makes room for about this many more ops and blocks, so that the tables are not copied as they grow.
    pub(crate) fn reserve(&mut self, ops: usize, blocks: usize) {
        self.blocks.entries.reserve(blocks);
        self.ops.entries.reserve(ops);
        self.values.entries.reserve(ops);
        self.result_pool.reserve(ops);
        self.operand_pool.entries.reserve(2 * ops);
        self.links.entries.reserve(2 * ops);
    }

    /// The shared context. Clone it to borrow from types and attributes while the IR changes.
    pub fn context(&self) -> &Arc<Context> {
        &self.ctx
    }

    /// A rewriter with no insertion point.
    pub fn rewriter(&mut self) -> Rewriter<'_> {
        Rewriter::new(self)
    }

    /// Removes and returns what was given to [`Rewriter::report`].
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics)
    }

    pub(crate) fn count_limit_hits(&mut self) {
        for (limit, hits) in crate::Limit::take_hits() {
            self.rewriter().count(limit, hits);
        }
    }

    /// Removes and returns the totals of [`Rewriter::count`], and how often passes hit each [`Limit`](crate::Limit).
    pub fn take_statistics(&mut self) -> Vec<(&'static str, u64)> {
        std::mem::take(&mut self.statistics)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn op(&self, op: Op) -> &OpData {
        let data = &self.ops[op];
        if data.erased { misused(op, "was erased") } else { data }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn extras(&self, op: Op) -> &Extras {
        match self.op(op).extras {
            NO_EXTRAS => &Extras::NONE,
            position => &self.extras[position as usize],
        }
    }

    /// Stores the extras of one op.
    pub(crate) fn push_extras(&mut self, extras: Extras) -> u32 {
        Span::push(&mut self.extras, [extras]).start
    }

    #[inline]
    #[track_caller]
    pub(crate) fn value(&self, value: Value) -> &ValueData {
        let data = &self.values[value];
        if data.owner.is_none() { misused(value, "was erased") } else { data }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn block(&self, block: Block) -> &BlockData {
        let data = &self.blocks[block];
        if data.erased { misused(block, "was erased") } else { data }
    }
}
