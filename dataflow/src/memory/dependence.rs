//! The order that memory imposes on the ops of a block.

use petgraph::graph::{DiGraph, NodeIndex};
use purlin_interfaces::{Effect, EffectKind, effects};
use purlin_ir::{Block, Ir, Op, Value};
use rustc_hash::FxHashSet;

use crate::{Alias, Aliases};

/// Why one op must stay after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dependence {
    /// It may read what the other wrote.
    ReadAfterWrite,
    /// It may overwrite what the other read.
    WriteAfterRead,
    /// It may overwrite what the other wrote.
    WriteAfterWrite,
}

#[derive(Clone, Copy)]
struct Access {
    node: NodeIndex,
    /// `None` for any memory.
    memref: Option<Value>,
    writes: bool,
}

/// A node for each op of a block that touches memory, in order, and an edge from each to the later ones that depend on
/// it. A dependence that a write in between already implies may be left out. Freeing counts as writing.
pub fn dependence_graph(ir: &Ir, block: Block, aliases: &Aliases) -> DiGraph<Op, Dependence> {
    let (mut graph, mut earlier) = (DiGraph::new(), Vec::<Access>::new());
    for op in block.ops(ir) {
        let mut all = effects(ir, op)
            .unwrap_or_else(|| [EffectKind::Read, EffectKind::Write].map(|kind| Effect::new(kind, None))[..].into());
        all.retain(|effect| effect.kind != EffectKind::Allocate);
        if all.is_empty() {
            continue;
        }
        let (node, mut seen) = (graph.add_node(op), FxHashSet::default());
        let own: Vec<Access> = all
            .iter()
            .map(|effect| Access { node, memref: effect.value, writes: effect.kind != EffectKind::Read })
            .collect();
        for (first, second) in earlier.iter().flat_map(|first| own.iter().map(move |second| (first, second))) {
            let dependence = match (first.writes, second.writes) {
                (true, false) => Dependence::ReadAfterWrite,
                (false, true) => Dependence::WriteAfterRead,
                (true, true) => Dependence::WriteAfterWrite,
                (false, false) => continue,
            };
            let may_overlap = first.memref.zip(second.memref).is_none_or(|(a, b)| aliases.alias(ir, a, b) != Alias::No);
            if may_overlap && seen.insert((first.node, dependence)) {
                graph.add_edge(first.node, node, dependence);
            }
        }
        // Whatever conflicts with an access also conflicts with a later write of the same memory, which is after it.
        earlier.retain(|old| !own.iter().any(|new| new.writes && (new.memref.is_none() || new.memref == old.memref)));
        earlier.extend(own);
    }
    graph
}
