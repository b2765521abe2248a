//! Finds what is reachable, together with the sparse forward analyses.
//!
//! An op is visited when its block becomes reachable, and again when an operand that it reads changes. A value that an
//! op only forwards goes straight to the input that receives it, so a loop with many carried values costs no more than
//! those values change.

use std::cell::RefCell;

use fixedbitset::FixedBitSet;
use purlin_interfaces::{Branch, Known, RegionBranch};
use purlin_ir::{Block, Ir, Op, Region, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::forward::{Source, Step, Table, TypedTable};
use crate::tables::Worklist;
use crate::{Edge, EdgeKind, FlowGraph, Key, Scope, SparseForward, Target};

/// How many sweeps try to win back what widening gave up.
const NARROWING_SWEEPS: usize = 2;

/// Runs analyses to their common fixed point. With none, it still finds what constant ops make unreachable.
pub struct Solver<'ir> {
    ir: &'ir Ir,
    graph: FlowGraph,
    tables: Vec<Box<dyn Table>>,
}

/// What is reachable, and the facts of the analyses. It describes the IR as it was.
pub struct Solution {
    pub(crate) graph: FlowGraph,
    tables: Vec<Box<dyn Table>>,
    reached: Reached,
}

struct Reached {
    blocks: FxHashSet<Block>,
    ops: FixedBitSet,
    edges: FixedBitSet,
}

impl<'ir> Solver<'ir> {
    /// A solver for `root` and all that it holds.
    pub fn new(ir: &'ir Ir, root: Op, scope: Scope) -> Self {
        Self { ir, graph: FlowGraph::new(ir, root, scope), tables: Vec::new() }
    }

    /// Adds an analysis. The key reads its facts: in the solution, and in analyses that are added later.
    pub fn add<A: SparseForward>(&mut self, analysis: A) -> Key<A> {
        self.tables.push(Box::new(TypedTable::new(analysis, &self.graph)));
        Key::new(self.tables.len() - 1)
    }

    /// Runs until nothing changes.
    pub fn solve(self) -> Solution {
        let Self { ir, graph, tables } = self;
        let (ops, edges) = (FixedBitSet::with_capacity(graph.ops.len()), FixedBitSet::with_capacity(graph.edges.len()));
        let mut run = Run {
            ir,
            graph: &graph,
            tables,
            reached: Reached { blocks: FxHashSet::default(), ops, edges },
            pending: Worklist::new(graph.ops.len()),
            changed: Vec::new(),
            asked: RefCell::default(),
            watchers: FxHashMap::default(),
        };
        run.ascend();
        if run.tables.iter().any(|table| table.was_widened()) {
            (0..NARROWING_SWEEPS).for_each(|_| run.narrow());
        }
        let Run { tables, reached, .. } = run;
        Solution { graph, tables, reached }
    }
}

impl Solution {
    /// An analysis's fact about a value; `None` if the value never exists at run time.
    pub fn get<A: SparseForward>(&self, analysis: Key<A>, value: Value) -> Option<&A::Fact> {
        analysis.fact(&self.tables, &self.graph, value)
    }

    /// All edges, also those that are never taken.
    pub fn graph(&self) -> &FlowGraph {
        &self.graph
    }

    /// Whether a block may run.
    pub fn is_executable(&self, block: Block) -> bool {
        self.reached.blocks.contains(&block)
    }

    /// Whether the block of an op may run.
    pub fn may_run(&self, op: Op) -> bool {
        self.graph.op_number(op).is_some_and(|number| self.reached.ops[number])
    }

    /// The edges that may be taken from an op.
    pub fn successors(&self, op: Op) -> impl Iterator<Item = &Edge> {
        self.graph.outgoing(op).filter(|(number, edge)| self.is_taken(*number, edge)).map(|(_, edge)| edge)
    }

    /// The edges that may be taken to a block, or to just after an op. An [`EdgeKind::Opaque`] one stands for
    /// predecessors that are not known.
    pub fn predecessors(&self, target: Target) -> impl Iterator<Item = &Edge> {
        self.graph.incoming(target).filter(|(number, edge)| self.is_taken(*number, edge)).map(|(_, edge)| edge)
    }

    fn is_taken(&self, number: usize, edge: &Edge) -> bool {
        self.reached.edges[number] && !matches!(edge.target, Target::After(call) if !self.may_run(call))
    }
}

struct Run<'a> {
    ir: &'a Ir,
    graph: &'a FlowGraph,
    tables: Vec<Box<dyn Table>>,
    reached: Reached,
    pending: Worklist,
    /// Values whose users have not heard of their change yet.
    changed: Vec<Value>,
    asked: RefCell<Vec<Value>>,
    /// The ops, by number, that depend on a value without having it as an operand.
    watchers: FxHashMap<Value, SmallVec<[u32; 2]>>,
}

impl Run<'_> {
    fn each_table(&mut self, mut act: impl FnMut(&mut dyn Table, Step, &mut Vec<Value>)) {
        for position in 0..self.tables.len() {
            let (earlier, rest) = self.tables.split_at_mut(position);
            act(&mut *rest[0], Step { ir: self.ir, graph: self.graph, earlier, asked: &self.asked }, &mut self.changed);
        }
    }

    fn receive(&mut self, source: Source, input: Value, on_back_edge: bool) {
        self.each_table(|table, step, changed| table.receive(step, source, input, on_back_edge, changed));
    }

    fn ascend(&mut self) {
        let (ir, graph) = (self.ir, self.graph);
        graph.outer_values.iter().for_each(|&value| self.receive(Source::Unknown, value, false));
        self.reached.ops.insert(0);
        self.pending.push(0);
        while let Some(number) = self.pending.pop() {
            let op = graph.ops[number];
            self.visit(number, op);
            for value in self.asked.get_mut().drain(..).filter(|value| !op.operands(ir).contains(value)) {
                self.watchers.entry(value).or_default().push(number as u32);
            }
            while let Some(value) = self.changed.pop() {
                self.notify_users(value);
            }
        }
    }

    fn visit(&mut self, number: usize, op: Op) {
        let (ir, graph) = (self.ir, self.graph);
        // In a graph region a value may depend on itself, and would wait for its own fact forever.
        for &operand in op.operands(ir) {
            if operand.defining_op(ir).and_then(|definer| graph.op_number(definer)) >= Some(number) {
                self.receive(Source::Unknown, operand, false);
            }
        }
        if !op.results(ir).is_empty() && !graph.is_join(op) {
            self.each_table(|table, step, changed| table.transfer(step, op, false, changed));
        }
        if graph.outgoing(op).next().is_some() {
            self.take_edges(op);
        }
    }

    /// Takes the edges from an op that the facts leave open, once the operands that decide them have facts.
    fn take_edges(&mut self, op: Op) {
        let (ir, graph) = (self.ir, self.graph);
        let is_waiting = |value| self.tables.iter().any(|table| !table.is_reached(graph, value));
        if op.operand_uses(ir).any(|operand| is_waiting(operand.value(ir)) && !graph.is_forwarded(ir, operand)) {
            return;
        }
        let known = |value: Value| {
            value.constant(ir).or_else(|| {
                let constant = self.tables.iter().find_map(|table| table.constant(ir, graph, value))?;
                self.asked.borrow_mut().push(value);
                Some(constant)
            })
        };
        for (number, edge) in open_edges(ir, op, graph, &known) {
            let (is_new, on_back_edge) = (!self.reached.edges.put(number), graph.is_back_edge(ir, edge));
            for (operand, input) in edge.flows(ir).filter(|(operand, _)| is_new || operand.is_none()) {
                self.receive(source_of(ir, edge, operand), input, on_back_edge);
            }
            if let Target::Block(block) = edge.target
                && self.reached.blocks.insert(block)
            {
                for number in block.ops(ir).filter_map(|op| graph.op_number(op)) {
                    self.reached.ops.insert(number);
                    self.pending.push(number);
                }
            }
        }
    }

    fn notify_users(&mut self, value: Value) {
        let (ir, graph) = (self.ir, self.graph);
        for operand in value.uses(ir) {
            let user = operand.user(ir);
            let Some(number) = graph.op_number(user).filter(|&number| self.reached.ops[number]) else { continue };
            let mut is_read = true;
            for (edge_number, edge) in graph.carrying(ir, operand) {
                let Some(input) = edge.input_for(ir, operand.position(ir)) else { continue };
                is_read = !graph.is_join(user) && !user.results(ir).is_empty();
                if self.reached.edges[edge_number] {
                    self.receive(Source::Operand(value), input, graph.is_back_edge(ir, edge));
                }
            }
            if is_read {
                self.pending.push(number);
            }
        }
        if !self.watchers.is_empty() {
            self.watchers.remove(&value).into_iter().flatten().for_each(|number| self.pending.push(number as usize));
        }
    }

    /// Computes every fact afresh from the others. Each stays sound, since what it is computed from is.
    fn narrow(&mut self) {
        let (ir, graph) = (self.ir, self.graph);
        // The results of an op with regions wait until the sweep has left it.
        let mut open: Vec<Op> = Vec::new();
        for (number, &op) in graph.ops.iter().enumerate() {
            if !self.reached.ops[number] {
                continue;
            }
            while let Some(finished) = open.pop_if(|outer| !outer.contains(ir, op)) {
                self.narrow_inputs(Target::After(finished));
            }
            if let Some(block) = op.parent_block(ir).filter(|_| number > 0 && op.prev(ir).is_none()) {
                self.narrow_inputs(Target::Block(block));
            }
            if graph.is_join(op) {
                open.push(op);
            } else if !op.results(ir).is_empty() {
                self.each_table(|table, step, changed| table.transfer(step, op, true, changed));
            }
        }
        open.into_iter().rev().for_each(|finished| self.narrow_inputs(Target::After(finished)));
    }

    fn narrow_inputs(&mut self, target: Target) {
        let (ir, graph) = (self.ir, self.graph);
        let taken: Vec<&Edge> =
            graph.incoming(target).filter(|(number, _)| self.reached.edges[*number]).map(|(_, edge)| edge).collect();
        for (position, &input) in target.inputs(ir).iter().enumerate() {
            let sources: SmallVec<[Source; 4]> =
                taken.iter().map(|edge| source_of(ir, edge, edge.operand_for(ir, position))).collect();
            self.each_table(|table, step, _| table.narrow(step, &sources, input));
        }
        self.asked.get_mut().clear();
    }
}

fn source_of(ir: &Ir, edge: &Edge, operand: Option<Use>) -> Source {
    match (operand, edge.kind) {
        (Some(operand), _) => Source::Operand(operand.value(ir)),
        (None, EdgeKind::Region(op)) => Source::Implicit(op),
        (None, EdgeKind::Opaque) => Source::Implicit(edge.source),
        (None, _) => Source::Unknown,
    }
}

/// The edges from `op` that may be taken, given what is known.
fn open_edges<'g>(ir: &Ir, op: Op, graph: &'g FlowGraph, known: Known) -> SmallVec<[(usize, &'g Edge); 4]> {
    let taken = op.model::<dyn Branch>(ir).and_then(|model| model.taken(ir, op, known));
    let mut open_regions = None;
    let is_open = |(_, edge): &(usize, &Edge)| match edge.kind {
        EdgeKind::Branch(position) => taken.is_none_or(|taken| taken == position),
        EdgeKind::Region(owner) => {
            let region = if let Target::Block(entry) = edge.target { entry.parent_region(ir) } else { None };
            open_regions.get_or_insert_with(|| regions_after(ir, owner, op, known)).binary_search(&region).is_ok()
        }
        EdgeKind::Call | EdgeKind::Return | EdgeKind::Opaque => true,
    };
    graph.outgoing(op).filter(is_open).collect()
}

/// The regions of `owner` that control may go to from `source`, sorted. `None` stands for leaving the owner.
fn regions_after(ir: &Ir, owner: Op, source: Op, known: Known) -> SmallVec<[Option<Region>; 4]> {
    let model = owner.model::<dyn RegionBranch>(ir).expect("the model made an edge");
    let edges =
        if owner == source { model.entry_edges(ir, owner, known) } else { model.exit_edges(ir, owner, source, known) };
    let mut regions: SmallVec<_> = edges.iter().map(|edge| edge.target).collect();
    regions.sort_unstable();
    regions
}
