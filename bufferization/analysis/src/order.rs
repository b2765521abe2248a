//! The orders in which operands can be decided.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use purlin_ir::{Ir, Traits};

use crate::Order;
use crate::graph::{Graph, OperandId};
use crate::ids::{Id, Table};

/// All operands. Those of one op stay in their order, and an op that has regions comes after the ops in them.
pub(crate) fn operands_in(ir: &Ir, graph: &Graph, order: Order) -> Vec<OperandId> {
    let mut ids: Vec<OperandId> = graph.operands.ids().collect();
    let finished = |id: &OperandId| graph.operands[*id].finished;
    match order {
        Order::TopDown => ids.sort_by_key(finished),
        Order::BottomUp => ids.sort_by_key(|id| Reverse(finished(id))),
        Order::Random(seed) => {
            ids.sort_by_key(|id| rustc_hash::FxBuildHasher.hash_one((finished(id), seed, finished(id))))
        }
        Order::FromTerminators => {
            let ranks = terminator_chains(ir, graph);
            ids.sort_by_key(|id| (ranks[*id], Reverse(finished(id))));
        }
    }
    ids
}

/// For each operand, the number of the first yielded value that it leads to within its region.
fn terminator_chains(ir: &Ir, graph: &Graph) -> Table<OperandId, usize> {
    let mut ranks: Table<OperandId, usize> = graph.operands.ids().map(|_| usize::MAX).collect();
    let region_of = |id: OperandId| graph.operands[id].at.user(ir).parent_region(ir);
    for last in graph.operands.ids().filter(|id| graph.operands[*id].at.user(ir).has(ir, Traits::TERMINATOR)) {
        let mut pending = vec![last];
        while let Some(id) = pending.pop() {
            if ranks[id] == usize::MAX && region_of(id) == region_of(last) {
                ranks[id] = last.index();
                pending.extend(&graph.tensors[graph.operands[id].tensor].sources);
            }
        }
    }
    ranks
}
