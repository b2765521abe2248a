//! The in-place analysis, which treats buffers as a register allocator treats coalescing.
//!
//! `build` numbers a function's ops, and its `graph` has the interval in which each tensor's contents are needed.
//! `classes` groups tensors that may share a buffer, and keeps each group free of writes inside its own intervals.
//! An operand is in place if its group can merge with those of its aliases. `hazard` excuses single pairs of a read
//! and a write, with the help of `place`. `index` and `tiles` keep the pairs few.

mod annotate;
mod build;
mod classes;
mod conflict;
mod decide;
mod graph;
mod hazard;
mod ids;
mod index;
mod interface;
mod options;
mod order;
mod place;
mod queries;
mod shared;
mod summary;
mod tiles;
mod timeline;

use std::collections::VecDeque;

use purlin_interfaces::{CallGraph, CompareSlices, Function};
use purlin_ir::{Ir, Op, Result, Use, Value};
use rustc_hash::FxHashMap;

pub use annotate::{Annotations, annotate};
pub use conflict::Conflict;
use decide::Decisions;
pub use interface::{BufferRoles, OperandRole, Relation, ValueRole};
pub use options::{Layout, MemorySpace, OpFilter, Options, Order};
pub use place::compose_slices;
pub use summary::{ResultSummary, Summaries, Summary};
pub use timeline::block_groups;

/// An operand that gets a new buffer.
#[derive(Clone, Copy, Debug)]
pub struct OutOfPlace {
    /// The operand.
    pub operand: Use,
    /// If the op only takes a view of the operand: that view, which is what gets the new buffer.
    pub view: Option<Value>,
    /// Whether the new buffer needs the old contents.
    pub needs_copy: bool,
    /// The reason.
    pub conflict: Conflict,
}

/// The outcome of the in-place analysis. It is valid until the IR changes.
pub struct Analysis {
    /// Each function, callees first, and then the rest of the root if that has tensors.
    scopes: Vec<(Op, Decisions)>,
    scope_of: FxHashMap<Op, usize>,
    summaries: Summaries,
}

impl Analysis {
    /// Decides, for every tensor operand in `root`, whether its op may use its buffer as it is.
    pub fn new(ir: &Ir, root: Op, options: &Options) -> Result<Self> {
        purlin_ir::on_large_stack(|| {
            let (calls, mut slices) = (ir.analysis::<CallGraph>(root), purlin_value_bounds::Analysis::default());
            let mut this = Self {
                scopes: Vec::new(),
                scope_of: FxHashMap::default(),
                summaries: Summaries::new(ir, &calls, options),
            };
            let is_wanted = |function: &Function| {
                options.nested_modules || function.op() == root || function.op().symbol_scope(ir) == Some(root)
            };
            for group in calls.bottom_up().into_iter().filter(|group| group.iter().all(is_wanted)) {
                this.analyse_group(ir, &calls, &group, options, &mut slices)?;
            }
            if Function::of(ir, root).is_none() {
                this.scopes.push((root, Decisions::new(ir, root, options, &this.summaries, &mut slices)?));
            }
            this.scope_of = this.scopes.iter().enumerate().map(|(position, (op, _))| (*op, position)).collect();
            Ok(this)
        })
    }

    /// Summaries start out saying that a function does nothing and only grow, so revisiting a cycle of calls ends.
    fn analyse_group(
        &mut self,
        ir: &Ir,
        calls: &CallGraph,
        group: &[Function],
        options: &Options,
        slices: &mut dyn CompareSlices,
    ) -> Result {
        let (is_recursive, mut pending) = (calls.is_recursive(group), VecDeque::from(group.to_vec()));
        // A function has decisions only while they rest on the latest summaries.
        let mut decided: FxHashMap<Function, Option<Decisions>> = group.iter().map(|member| (*member, None)).collect();
        while let Some(function) = pending.pop_front() {
            let decisions = Decisions::new(ir, function.op(), options, &self.summaries, slices)?;
            let grew = self.summaries.grow(function, Summary::of(ir, function, &decisions), is_recursive);
            decided.insert(function, Some(decisions));
            let affected =
                calls.node(function).filter(|_| grew && is_recursive).into_iter().flat_map(|node| &node.calls);
            let callers = affected.filter_map(|call| Function::around(ir, *call));
            pending.extend(callers.filter(|caller| decided.get_mut(caller).and_then(Option::take).is_some()));
        }
        self.scopes.extend(group.iter().filter_map(|function| Some((function.op(), decided.remove(function)??))));
        Ok(())
    }

    /// The operands that get a new buffer; all others are in place.
    pub fn out_of_place(&self) -> impl Iterator<Item = &OutOfPlace> {
        self.scopes.iter().flat_map(|(_, decisions)| &decisions.out_of_place)
    }

    /// What each function does with its arguments.
    pub fn summaries(&self) -> &Summaries {
        &self.summaries
    }

    /// The analysed ops, callees first, and the summaries.
    pub fn into_parts(self) -> (Vec<Op>, Summaries) {
        (self.scopes.into_iter().map(|(op, _)| op).collect(), self.summaries)
    }
}
