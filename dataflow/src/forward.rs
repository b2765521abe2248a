//! Sparse forward analyses: what a user writes, and the table that the solver keeps for each.

use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;

use purlin_ir::{Attr, Ir, Op, Value};

use crate::lattice::Cell;
use crate::{FlowGraph, Lattice};

/// An analysis that finds a fact for each value from the facts of what it is computed from.
pub trait SparseForward: Sized + Send + Sync + 'static {
    /// What is known of one value.
    type Fact: Lattice + Send + Sync;

    /// What holds for a value that may come from anywhere.
    fn unknown(&self, ir: &Ir, value: Value) -> Self::Fact;

    /// Pushes the facts of the op's results, in order. Those left out are unknown. It runs once all operands have facts.
    fn transfer(&self, ir: &Ir, op: Op, facts: &Facts<Self>, results: &mut Vec<Self::Fact>);

    /// The fact of a value that `op`, or a region of it, defines with no operand flowing to it, such as an induction
    /// variable. `None` says that the value never exists.
    fn implicit(&self, ir: &Ir, _op: Op, value: Value, _facts: &Facts<Self>) -> Option<Self::Fact> {
        Some(self.unknown(ir, value))
    }

    /// The constant that a fact pins its value to. It decides which edges are taken.
    fn constant(&self, _ir: &Ir, _value: Value, _fact: &Self::Fact) -> Option<Attr> {
        None
    }
}

/// Names an analysis that was added to a [`Solver`](crate::Solver), and remembers its type.
pub struct Key<A> {
    position: usize,
    analysis: PhantomData<fn() -> A>,
}

impl<A> Clone for Key<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Key<A> {}

impl<A: SparseForward> Key<A> {
    pub(crate) fn new(position: usize) -> Self {
        Self { position, analysis: PhantomData }
    }

    pub(crate) fn fact<'t>(self, tables: &'t [Box<dyn Table>], graph: &FlowGraph, value: Value) -> Option<&'t A::Fact> {
        let table: &dyn Any = &*tables[self.position];
        table.downcast_ref::<TypedTable<A>>().expect("the key is of this solver").fact(graph, value)
    }
}

/// What every table needs to take a step.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub ir: &'a Ir,
    pub graph: &'a FlowGraph,
    /// The tables of the analyses that were added before this one.
    pub earlier: &'a [Box<dyn Table>],
    /// The values that were asked about by name, on which the op then depends.
    pub asked: &'a RefCell<Vec<Value>>,
}

/// What a transfer function may read.
pub struct Facts<'a, A: SparseForward> {
    step: Step<'a>,
    table: &'a TypedTable<A>,
    op: Op,
}

impl<'a, A: SparseForward> Facts<'a, A> {
    /// The fact of each operand.
    pub fn operands(&self) -> impl Iterator<Item = &'a A::Fact> {
        self.op.operands(self.step.ir).iter().filter_map(|&operand| self.table.fact(self.step.graph, operand))
    }

    /// The fact of any value, unless nothing has reached it yet. The function runs again when that changes.
    pub fn of(&self, value: Value) -> Option<&'a A::Fact> {
        self.step.asked.borrow_mut().push(value);
        self.table.fact(self.step.graph, value)
    }

    /// Like [`Facts::of`], from an analysis that was added before this one.
    pub fn from<B: SparseForward>(&self, other: Key<B>, value: Value) -> Option<&'a B::Fact> {
        self.step.asked.borrow_mut().push(value);
        other.fact(self.step.earlier, self.step.graph, value)
    }
}

/// Where an input's fact comes from along one edge.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Operand(Value),
    /// [`SparseForward::implicit`], for this op.
    Implicit(Op),
    Unknown,
}

/// The facts of one analysis, as the solver sees them. Each method adds the values that it changes to `changed`.
pub(crate) trait Table: Any + Send + Sync {
    fn is_reached(&self, graph: &FlowGraph, value: Value) -> bool;

    fn constant(&self, ir: &Ir, graph: &FlowGraph, value: Value) -> Option<Attr>;

    /// Joins in what the transfer function gives, or when `narrowing` takes that in place of the old facts.
    fn transfer(&mut self, step: Step, op: Op, narrowing: bool, changed: &mut Vec<Value>);

    /// Joins in what arrives along one edge.
    fn receive(&mut self, step: Step, source: Source, input: Value, on_back_edge: bool, changed: &mut Vec<Value>);

    /// Replaces an input's fact by the join of what arrives along all edges.
    fn narrow(&mut self, step: Step, sources: &[Source], input: Value);

    fn was_widened(&self) -> bool;
}

pub(crate) struct TypedTable<A: SparseForward> {
    analysis: A,
    cells: Vec<Cell<A::Fact>>,
    results: Vec<A::Fact>,
}

impl<A: SparseForward> TypedTable<A> {
    pub fn new(analysis: A, graph: &FlowGraph) -> Self {
        Self { analysis, cells: vec![Cell::default(); graph.value_count], results: Vec::new() }
    }

    #[inline]
    fn fact(&self, graph: &FlowGraph, value: Value) -> Option<&A::Fact> {
        self.cells[graph.value_number(value)?].fact.as_ref()
    }

    fn cell(&mut self, graph: &FlowGraph, value: Value) -> &mut Cell<A::Fact> {
        &mut self.cells[graph.value_number(value).expect("the graph numbers every value")]
    }

    fn arriving(&self, step: Step, source: Source, input: Value) -> Option<A::Fact> {
        match source {
            Source::Operand(value) if value.ty(step.ir) == input.ty(step.ir) => self.fact(step.graph, value).cloned(),
            Source::Implicit(op) => self.analysis.implicit(step.ir, op, input, &Facts { step, table: self, op }),
            _ => Some(self.analysis.unknown(step.ir, input)),
        }
    }
}

impl<A: SparseForward> Table for TypedTable<A> {
    fn is_reached(&self, graph: &FlowGraph, value: Value) -> bool {
        self.fact(graph, value).is_some()
    }

    fn constant(&self, ir: &Ir, graph: &FlowGraph, value: Value) -> Option<Attr> {
        self.analysis.constant(ir, value, self.fact(graph, value)?)
    }

    fn transfer(&mut self, step: Step, op: Op, narrowing: bool, changed: &mut Vec<Value>) {
        if !op.operands(step.ir).iter().all(|&operand| self.is_reached(step.graph, operand)) {
            return;
        }
        let mut results = std::mem::take(&mut self.results);
        self.analysis.transfer(step.ir, op, &Facts { step, table: self, op }, &mut results);
        let mut facts = results.drain(..);
        for &result in op.results(step.ir) {
            let fact = facts.next().unwrap_or_else(|| self.analysis.unknown(step.ir, result));
            if narrowing {
                self.cell(step.graph, result).fact = Some(fact);
            } else if self.cell(step.graph, result).absorb(&fact, false) {
                trace_update::<A>(step.ir, result);
                changed.push(result);
            }
        }
        drop(facts);
        self.results = results;
    }

    fn receive(&mut self, step: Step, source: Source, input: Value, on_back_edge: bool, changed: &mut Vec<Value>) {
        let Some(fact) = self.arriving(step, source, input) else { return };
        if self.cell(step.graph, input).absorb(&fact, on_back_edge) {
            trace_update::<A>(step.ir, input);
            changed.push(input);
        }
    }

    fn narrow(&mut self, step: Step, sources: &[Source], input: Value) {
        let mut joined = Cell::default();
        for fact in sources.iter().filter_map(|&source| self.arriving(step, source, input)) {
            joined.absorb(&fact, false);
        }
        if joined.fact.is_some() {
            self.cell(step.graph, input).fact = joined.fact;
        }
    }

    fn was_widened(&self) -> bool {
        self.cells.iter().any(Cell::was_widened)
    }
}

#[inline]
fn trace_update<A>(ir: &Ir, value: Value) {
    tracing::debug!(
        target: "dataflow",
        analysis = std::any::type_name::<A>(),
        op = value.owner_op(ir).map(|op| op.name(ir)),
        line = purlin_ir::Diagnostic::error(value.location(ir), "").position(ir).map(|(_, line, _)| line),
        is_argument = value.defining_op(ir).is_none(),
        position = value.position(ir),
        "the fact of a value grew"
    );
}
