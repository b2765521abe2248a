//! The buffers that are not the deallocator's to free: the input frees them, or they escape where it cannot follow.

use purlin_interfaces::branch_flows;
use purlin_ir::{Ir, Op, Traits, Use, Value};
use rustc_hash::FxHashSet;

use super::ownership::starts_owned;
use crate::edges::all_edges;
use crate::flow::{Flow, Link, freed_by, is_return, may_point, pointers, stored_by};

#[derive(Default)]
pub(crate) struct Unmanaged {
    /// Everything that a freed or escaping value may come from.
    values: FxHashSet<Value>,
    /// Everything that may come from a buffer which its own function frees on some path.
    handled: FxHashSet<Value>,
}

impl Unmanaged {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let (mut freed, mut stored, mut yielded) = (Vec::new(), Vec::new(), Vec::new());
        for op in root.walk(ir) {
            if op.might_have(ir, Traits::TERMINATOR) && op.next(ir).is_none() && op != root {
                let unseen = leaving_unseen(ir, op);
                yielded.extend(op.parent_op(ir).filter(|_| !unseen.is_empty()).map(|parent| (parent, unseen)));
            } else if pointers(ir, op.operands(ir)).next().is_some() && !op.is::<purlin_memref::Realloc>(ir) {
                freed.extend(freed_by(ir, op));
                stored.extend(stored_by(ir, op));
            }
        }
        if freed.is_empty() && stored.is_empty() && yielded.is_empty() {
            return Self::default();
        }
        let (flow, anywhere) = (Flow::new(ir, root), |link, _| link != Link::AcrossCall);
        let mut values = flow.sources(freed, anywhere);
        let handled = flow.derived(values.iter().copied().filter(|value| starts_owned(ir, *value)).collect());
        values.extend(flow.sources(stored, anywhere));
        // What an op is given from outside itself stays ours, since its results keep that alive.
        for (parent, mut unseen) in yielded {
            unseen.retain(|value| value.is_defined_inside(ir, parent));
            let is_inside = |link, source: Value| link == Link::Local && source.is_defined_inside(ir, parent);
            values.extend(flow.sources(unseen, is_inside));
        }
        Self { values, handled }
    }

    pub fn contains(&self, value: Value) -> bool {
        self.values.contains(&value)
    }

    /// Whether the input has seen to it that a value, if it is returned, is the caller's own.
    pub fn is_returned_by_hand(&self, value: Value) -> bool {
        self.handled.contains(&value)
    }
}

/// What a terminator uses without passing it along a known edge. Nothing can be freed after a terminator.
fn leaving_unseen(ir: &Ir, terminator: Op) -> Vec<Value> {
    if terminator.regions(ir).is_empty() && pointers(ir, terminator.operands(ir)).next().is_none() {
        return Vec::new();
    }
    let operands = terminator.walk(ir).flat_map(|op| op.operand_uses(ir));
    let mut used: Vec<Use> = operands.filter(|operand| may_point(ir, operand.value(ir).ty(ir))).collect();
    if is_return(ir, terminator) {
        used.retain(|operand| !operand.value(ir).ty(ir).is_memref(ir));
    }
    if let Some(parent) = terminator.parent_op(ir).filter(|_| !used.is_empty()) {
        let edges = all_edges(ir, parent).into_iter().filter(|(source, _)| *source == terminator);
        let flows = edges.flat_map(|(_, edge)| edge.flows(ir, parent, terminator)).chain(branch_flows(ir, terminator));
        let passed: FxHashSet<Use> = flows.map(|(operand, _)| operand).collect();
        used.retain(|operand| !passed.contains(operand));
    }
    used.into_iter().map(|operand| operand.value(ir)).collect()
}
