//! The edges between an op and its regions as the IR's shape has them, also those that no run can take.

use crate::{LoopLike, RegionEdge, branch_flows, is_repetitive, region_edges};
use purlin_ir::{Ir, Op, Use, Value};
use smallvec::SmallVec;

/// Every edge, with the op that it starts at. A loop that never runs or repeats must still stay well typed.
pub fn all_edges(ir: &Ir, op: Op) -> SmallVec<[(Op, RegionEdge); 4]> {
    let first = op.model::<dyn LoopLike>(ir).and_then(|model| model.carried_at(ir, op, 0));
    let Some((first, yielded)) = first.and_then(|first| Some((first, first.result.and(first.yielded)?))) else {
        return region_edges(ir, op, &|_| None);
    };
    let body = op.region(ir, 0);
    let from = |operand: Use| {
        let (source, operands) = (operand.user(ir), operand.position(ir)..operand.position(ir) + op.results(ir).len());
        let into = RegionEdge::into_region(ir, body, operands.clone(), first.argument.position(ir));
        [(source, into), (source, RegionEdge::out_of(ir, op, operands))]
    };
    from(first.init).into_iter().chain(from(yielded)).collect()
}

/// The edges of `op` that start at `source`, which is `op` itself or one of its terminators.
pub fn edges_from(ir: &Ir, op: Op, source: Op) -> SmallVec<[RegionEdge; 4]> {
    let is_loop = op.model::<dyn LoopLike>(ir).is_some();
    match op.model::<dyn crate::RegionBranch>(ir).filter(|_| !is_loop) {
        Some(model) if source == op => model.entry_edges(ir, op, &|_| None).into_iter().collect(),
        Some(model) => {
            let is_exit = source
                .parent_region(ir)
                .is_some_and(|region| crate::region_exits(ir, region).any(|exit| exit == source));
            is_exit.then(|| model.exit_edges(ir, op, source, &|_| None)).into_iter().flatten().collect()
        }
        None => all_edges(ir, op).into_iter().filter(|(from, _)| *from == source).map(|(_, edge)| edge).collect(),
    }
}

/// The arguments and results of `op` that an operand of it, or of one of its terminators, is passed to.
pub fn edge_targets(ir: &Ir, op: Op, operand: Use) -> SmallVec<[Value; 2]> {
    let (user, position) = (operand.user(ir), operand.position(ir));
    let edges = edges_from(ir, op, user).into_iter().filter(|edge| edge.operands.contains(&position));
    edges.filter_map(|edge| edge.input_values(ir, op).get(position - edge.operands.start).copied()).collect()
}

/// Each operand in `root` that is passed to a block's argument or a region's result, with that value.
pub fn all_flows(ir: &Ir, root: Op) -> impl Iterator<Item = (Use, Value)> {
    root.walk(ir).filter(|op| !op.regions(ir).is_empty() || !op.successors(ir).is_empty()).flat_map(move |op| {
        all_edges(ir, op)
            .into_iter()
            .flat_map(move |(source, edge)| edge.flows(ir, op, source))
            .chain(branch_flows(ir, op))
    })
}

/// Whether an op may run a region more than once.
pub fn is_loop(ir: &Ir, op: Op) -> bool {
    op.model::<dyn LoopLike>(ir).is_some() || op.regions(ir).iter().any(|region| is_repetitive(ir, *region))
}

/// Whether one region of an op may run more than once. Unlike [`is_loop`], it does not look at all the others.
pub fn is_loop_body(ir: &Ir, region: purlin_ir::Region) -> bool {
    region.parent_op(ir).is_some_and(|op| op.model::<dyn LoopLike>(ir).is_some()) || is_repetitive(ir, region)
}
