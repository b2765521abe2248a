//! Which memrefs a memref can come from or become.

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::graphmap::DiGraphMap;
use purlin_interfaces::{SelectLike, allocated_in, view_source};
use purlin_ir::{Ir, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{FlowGraph, Scope};

/// Links each memref to those that may be the same buffer by construction: its views, the selects that may pick it,
/// and the inputs that it is passed to.
pub struct ViewFlow {
    links: DiGraphMap<Value, (), FxBuildHasher>,
    /// The memrefs that may also get a buffer in some other way.
    origins: FxHashSet<Value>,
}

/// Whether the op that defines a value allocates it.
pub(super) fn is_allocated(ir: &Ir, value: Value) -> bool {
    allocated_in(ir, value).is_some()
}

impl ViewFlow {
    /// The flow of the memrefs in `root`.
    pub fn new(ir: &Ir, root: Op, scope: Scope) -> Self {
        let graph = FlowGraph::new(ir, root, scope);
        let is_memref = |value: &Value| value.ty(ir).is_memref(ir);
        let mut flow = Self { links: DiGraphMap::default(), origins: graph.outer_values.iter().copied().collect() };
        for (operand, input) in
            graph.edges().iter().flat_map(|edge| edge.flows(ir)).filter(|(_, input)| is_memref(input))
        {
            match operand {
                Some(operand) => _ = flow.links.add_edge(operand.value(ir), input, ()),
                None => _ = flow.origins.insert(input),
            }
        }
        for &op in graph.ops.iter().filter(|&&op| !graph.is_join(op)) {
            for result in op.results(ir).iter().copied().filter(is_memref) {
                let choices = op.model::<dyn SelectLike>(ir).map(|select| select.choices(ir, op)[1..].to_vec());
                let sources = view_source(ir, result).map(|source| vec![source]).or(choices).unwrap_or_else(|| {
                    // An op that says nothing may return any of its operands, or something else.
                    flow.origins.insert(result);
                    op.operands(ir)
                        .iter()
                        .copied()
                        .filter(|operand| is_memref(operand) && !is_allocated(ir, result))
                        .collect()
                });
                sources.into_iter().for_each(|source| _ = flow.links.add_edge(source, result, ()));
            }
        }
        flow
    }

    fn closure(&self, start: Value, direction: Direction) -> Vec<Value> {
        let (mut found, mut seen, mut next) = (vec![start], FxHashSet::from_iter([start]), 0);
        while let Some(&value) = found.get(next) {
            found.extend(self.links.neighbors_directed(value, direction).filter(|&linked| seen.insert(linked)));
            next += 1;
        }
        found
    }

    /// The memref itself and all that it may become.
    pub fn derived(&self, memref: Value) -> Vec<Value> {
        self.closure(memref, Outgoing)
    }

    /// The memref itself and all that it may come from.
    pub fn sources(&self, memref: Value) -> Vec<Value> {
        self.closure(memref, Incoming)
    }

    /// The sources at which a buffer may first appear: allocations, arguments of functions, results of unknown ops.
    pub fn origins(&self, memref: Value) -> Vec<Value> {
        let is_origin = |value: &Value| self.origins.contains(value) || !self.links.contains_node(*value);
        self.sources(memref).into_iter().filter(is_origin).collect()
    }
}
