//! Block branches, region control flow and calls as one graph, which every kind of analysis walks.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use purlin_interfaces::{
    Branch, Call, CallGraph, Function, RegionBranch, RegionEdge, has_only_visible_uses, region_exits,
};
use purlin_ir::{DominatorTree, Ir, Limit, Op, Region, Traits, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::tables::{Lists, Numbering};
use crate::{Edge, EdgeKind, Target};

/// An op with more successors than this has an index of the edges that carry each operand.
const FEW_SUCCESSORS: usize = 8;

/// The calls of a function or its returns, whichever are fewer, since each pair has an edge. Past it, the results of its
/// calls are unknown.
const CALLS_AND_RETURNS: Limit = Limit::new("calls-and-returns", 32);

/// How far an analysis looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Each function alone: its arguments and the results of its calls may be anything.
    WithinFunctions,
    /// Along the calls between the functions in the root. One that is public or whose address is taken may also be
    /// called from elsewhere.
    AcrossCalls,
}

/// The ops in a root, in an order in which each comes after its predecessors but for back edges, and all their edges.
pub struct FlowGraph {
    pub(crate) ops: Vec<Op>,
    op_numbers: Numbering<Op>,
    pub(crate) value_count: usize,
    value_numbers: Numbering<Value>,
    /// Values that the root uses and does not define.
    pub(crate) outer_values: Vec<Value>,
    pub(crate) edges: Vec<Edge>,
    /// By the number of the source.
    outgoing: Lists<u32>,
    incoming: FxHashMap<Target, SmallVec<[u32; 4]>>,
    /// By the operand that they carry, for sources with many successors.
    carrying: FxHashMap<Use, SmallVec<[u32; 1]>>,
    /// The ops whose results come along edges, by number.
    joins: FixedBitSet,
    /// The returns of functions that unknown code may call.
    open_returns: FxHashSet<Op>,
}

impl FlowGraph {
    /// The graph of `root` and all that it holds.
    pub fn new(ir: &Ir, root: Op, scope: Scope) -> Self {
        let ops = ordered_ops(ir, root);
        let calls =
            (scope == Scope::AcrossCalls && root.has(ir, Traits::SYMBOL_TABLE)).then(|| ir.analysis::<CallGraph>(root));
        let mut builder = Builder {
            ir,
            root,
            calls,
            edges: Vec::new(),
            open_returns: FxHashSet::default(),
            followed_returns: FxHashMap::default(),
        };
        let (mut values, mut joins) = (Vec::new(), FixedBitSet::with_capacity(ops.len()));
        for (number, &op) in ops.iter().enumerate() {
            values.extend(op.results(ir).iter().chain(op.blocks(ir).flat_map(|block| block.arguments(ir))));
            joins.set(number, builder.add_edges(op));
        }
        let mut outer_values = Vec::new();
        if !root.has(ir, Traits::ISOLATED) {
            let operands = ops.iter().flat_map(|op| op.operands(ir)).copied();
            outer_values.extend(operands.filter(|value| !value.is_defined_inside(ir, root)));
            outer_values.sort_unstable();
            outer_values.dedup();
            values.extend(&outer_values);
        }
        let (Builder { edges, open_returns, .. }, op_numbers) = (builder, Numbering::new(&ops));
        let sources = edges.iter().zip(0..).filter_map(|(edge, number)| Some((op_numbers.get(edge.source)?, number)));
        let outgoing = Lists::new(ops.len(), sources.collect());
        let mut incoming = FxHashMap::<_, SmallVec<_>>::default();
        let mut carrying = FxHashMap::<_, SmallVec<_>>::default();
        for (edge, number) in edges.iter().zip(0..) {
            incoming.entry(edge.target).or_default().push(number);
            if edge.source.successors(ir).len() > FEW_SUCCESSORS {
                let operands = edge.operands.clone().map(|position| edge.source.operand_use(ir, position));
                operands.for_each(|operand| carrying.entry(operand).or_default().push(number));
            }
        }
        let (value_count, value_numbers) = (values.len(), Numbering::new(&values));
        Self {
            ops,
            op_numbers,
            value_count,
            value_numbers,
            outer_values,
            edges,
            outgoing,
            incoming,
            carrying,
            joins,
            open_returns,
        }
    }

    /// All edges.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Whether the op's results arrive along edges, from its regions or its callee, and are not the op's own work.
    pub fn is_join(&self, op: Op) -> bool {
        self.op_number(op).is_some_and(|number| self.joins[number])
    }

    /// Whether the op returns from a function that code outside the graph may call.
    pub fn is_open_return(&self, op: Op) -> bool {
        self.open_returns.contains(&op)
    }

    #[inline]
    pub(crate) fn op_number(&self, op: Op) -> Option<usize> {
        self.op_numbers.get(op)
    }

    #[inline]
    pub(crate) fn value_number(&self, value: Value) -> Option<usize> {
        self.value_numbers.get(value)
    }

    /// The edges from an op, each with its number.
    pub(crate) fn outgoing(&self, op: Op) -> impl Iterator<Item = (usize, &Edge)> + Clone {
        self.numbered(self.op_number(op).map(|number| self.outgoing.get(number)))
    }

    /// The edges to a target, each with its number.
    pub(crate) fn incoming(&self, target: Target) -> impl Iterator<Item = (usize, &Edge)> {
        self.numbered(self.incoming.get(&target).map(SmallVec::as_slice))
    }

    /// The edges along which an operand travels, each with its number.
    pub(crate) fn carrying(&self, ir: &Ir, operand: Use) -> impl Iterator<Item = (usize, &Edge)> {
        let (user, position) = (operand.user(ir), operand.position(ir));
        let numbers = match user.successors(ir).len() > FEW_SUCCESSORS {
            true => self.carrying.get(&operand).map(SmallVec::as_slice),
            false => self.op_number(user).map(|number| self.outgoing.get(number)),
        };
        self.numbered(numbers).filter(move |(_, edge)| edge.operands.contains(&position))
    }

    fn numbered<'a>(&'a self, numbers: Option<&'a [u32]>) -> impl Iterator<Item = (usize, &'a Edge)> + Clone {
        numbers.unwrap_or_default().iter().map(|&number| (number as usize, &self.edges[number as usize]))
    }

    /// Whether an operand travels along some edge. Any other is for the op itself to read.
    pub fn is_forwarded(&self, ir: &Ir, operand: Use) -> bool {
        self.carrying(ir, operand).next().is_some()
    }

    /// Whether an edge goes against the order of the ops. Every cycle has one that does.
    pub(crate) fn is_back_edge(&self, ir: &Ir, edge: &Edge) -> bool {
        let arrival = match (edge.target, edge.kind) {
            (Target::After(_), EdgeKind::Region(_)) => return false,
            (Target::After(call), _) => Some(call),
            (Target::Block(block), _) => block.first_op(ir),
        };
        arrival.and_then(|op| self.op_number(op)) <= self.op_number(edge.source)
    }
}

/// Each op before those that it holds, with the blocks of each region in reverse postorder.
fn ordered_ops(ir: &Ir, root: Op) -> Vec<Op> {
    let (mut ops, mut pending) = (Vec::new(), vec![root]);
    while let Some(op) = pending.pop() {
        ops.push(op);
        pending.extend(op.next(ir).filter(|_| op != root));
        for &region in op.regions(ir).iter().rev() {
            if region.first_block(ir) == region.last_block(ir) {
                pending.extend(region.first_block(ir).and_then(|block| block.first_op(ir)));
            } else {
                let tree = DominatorTree::new(ir, region);
                let unreachable = region.blocks(ir).filter(|&block| !tree.is_reachable(block));
                pending
                    .extend(unreachable.chain(tree.reverse_post_order().rev()).filter_map(|block| block.first_op(ir)));
            }
        }
    }
    ops
}

/// Whether some block of a region may leave it in a way that no model describes.
fn has_unknown_exit(ir: &Ir, region: Region) -> bool {
    region.blocks(ir).any(|block| {
        block.last_op(ir).is_none_or(|last| last.successors(ir).is_empty() && !last.has(ir, Traits::TERMINATOR))
    })
}

struct Builder<'ir> {
    ir: &'ir Ir,
    root: Op,
    calls: Option<Arc<CallGraph>>,
    edges: Vec<Edge>,
    open_returns: FxHashSet<Op>,
    followed_returns: FxHashMap<Op, Option<SmallVec<[Op; 2]>>>,
}

impl Builder<'_> {
    fn add(&mut self, source: Op, target: Target, kind: EdgeKind, operands: Range<usize>) {
        self.edges.push(Edge { source, target, kind, operands, first_input: 0 });
    }

    /// Adds the edges that `op` is the reason for, and returns whether its results come along them.
    fn add_edges(&mut self, op: Op) -> bool {
        let ir = self.ir;
        let successors = if op == self.root { &[] } else { op.successors(ir) };
        let forwarded = op.model::<dyn Branch>(ir).map(|model| model.all_forwarded(ir, op)).unwrap_or_default();
        for (position, &block) in successors.iter().enumerate() {
            let operands = forwarded.get(position).cloned().unwrap_or(0..0);
            self.add(op, Target::Block(block), EdgeKind::Branch(position), operands);
        }
        if let Some(callee) = self.calls.as_ref().and_then(|calls| calls.callee(op)) {
            return self.add_call(op, callee);
        }
        if op.regions(ir).is_empty() {
            return false;
        }
        let is_modelled = |_: &_| !op.regions(ir).iter().any(|&region| has_unknown_exit(ir, region));
        if let Some(model) = op.model::<dyn RegionBranch>(ir).filter(is_modelled) {
            model.entry_edges(ir, op, &|_| None).into_iter().for_each(|edge| self.add_region_edge(op, op, edge));
            for exit in op.regions(ir).iter().flat_map(|&region| region_exits(ir, region)) {
                for edge in model.exit_edges(ir, op, exit, &|_| None) {
                    self.add_region_edge(op, exit, edge);
                }
            }
            return true;
        }
        let function = Function::of(ir, op);
        if function.is_none_or(|function| self.is_open(function)) {
            self.open_returns.extend(function.into_iter().flat_map(|function| function.returns(ir)));
            for entry in op.regions(ir).iter().filter_map(|region| region.first_block(ir)) {
                self.add(op, Target::Block(entry), EdgeKind::Opaque, 0..0);
            }
        }
        false
    }

    fn is_open(&self, function: Function) -> bool {
        let node = self.calls.as_ref().and_then(|calls| calls.node(function));
        node.is_none_or(|node| node.address_taken) || !has_only_visible_uses(self.ir, function.op(), self.root)
    }

    fn add_region_edge(&mut self, op: Op, source: Op, edge: RegionEdge) {
        let target = edge.target.map_or(Target::After(op), |region| Target::Block(region.entry(self.ir)));
        self.edges.push(Edge {
            source,
            target,
            kind: EdgeKind::Region(op),
            operands: edge.operands,
            first_input: edge.inputs.start,
        });
    }

    fn add_call(&mut self, call: Op, callee: Function) -> bool {
        let ir = self.ir;
        let Some((body, model)) = callee.body(ir).zip(call.model::<dyn Call>(ir)) else { return false };
        self.add(call, Target::Block(body.entry(ir)), EdgeKind::Call, model.arguments(ir, call));
        let Some(returns) = self.followed_returns(callee, body) else { return false };
        for exit in returns {
            self.add(exit, Target::After(call), EdgeKind::Return, 0..exit.operands(ir).len());
        }
        true
    }

    /// The returns that lead back to each call of a function; `None` if its calls are to give unknown results.
    fn followed_returns(&mut self, callee: Function, body: Region) -> Option<SmallVec<[Op; 2]>> {
        let ir = self.ir;
        let known = self.followed_returns.entry(callee.op()).or_insert_with(|| {
            let returns: SmallVec<_> = callee.returns(ir).collect();
            let calls = self.calls.as_ref().and_then(|calls| calls.node(callee)).map_or(0, |node| node.calls.len());
            if has_unknown_exit(ir, body) || !CALLS_AND_RETURNS.allows(calls.min(returns.len())) {
                self.open_returns.extend(returns);
                return None;
            }
            Some(returns)
        });
        known.clone()
    }
}
