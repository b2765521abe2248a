//! The buffers that are not the deallocator's to free: the input frees them, stores them, or marks them as its own.

use purlin_interfaces::{branch_flows, freed_by};
use purlin_ir::{Diagnostic, Ir, Op, Result, Traits, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ownership::starts_owned;
use crate::lifecycle::{MANUAL_DEALLOCATION, is_reallocation, is_return, managed_by_hand, stored_by};
use purlin_dataflow::{Link, Scope, ViewFlow, may_point, pointers};
use purlin_interfaces::edges_from;

#[derive(Default)]
pub(crate) struct Unmanaged {
    /// Everything that a freed or escaping value may come from.
    values: FxHashSet<Value>,
    /// Everything that may come from a buffer which its own function frees on some path.
    handled: FxHashSet<Value>,
    /// What leaves a region unseen and is not otherwise seen to, with the terminator that it leaves by.
    lost: FxHashMap<Value, Op>,
}

/// The values at which the input takes a buffer out of the deallocator's hands.
#[derive(Default)]
struct Exits {
    freed: Vec<Value>,
    stored: Vec<Value>,
    /// Each terminator with the values that it uses but passes along no known edge.
    unseen: Vec<(Op, Vec<Value>)>,
}

impl Exits {
    fn of(ir: &Ir, root: Op) -> Self {
        let mut exits = Self::default();
        for op in root.walk(ir) {
            exits.freed.extend(managed_by_hand(ir, op));
            if op.might_have(ir, Traits::TERMINATOR) && op.next(ir).is_none() && op != root {
                let unseen = leaving_unseen(ir, op);
                exits.unseen.extend((!unseen.is_empty()).then_some((op, unseen)));
            } else if pointers(ir, op.operands(ir)).next().is_some() && !is_reallocation(ir, op) {
                exits.freed.extend(freed_by(ir, op));
                exits.stored.extend(stored_by(ir, op));
            }
        }
        exits
    }
}

impl Unmanaged {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let Exits { freed, stored, unseen } = Exits::of(ir, root);
        if freed.is_empty() && stored.is_empty() && unseen.is_empty() {
            return Self::default();
        }
        let flow = ViewFlow::new(ir, root, Scope::WithinFunctions);
        let anywhere = |link, _| link != Link::AcrossCall;
        let mut values = flow.sources(freed, anywhere);
        let handled = flow.derived(values.iter().copied().filter(|value| starts_owned(ir, *value)).collect());
        values.extend(flow.sources(stored, anywhere));
        let mut this = Self { values, handled, lost: FxHashMap::default() };
        // A buffer that is returned inside a tensor escapes by the program's own doing, so returns come first.
        let (returns, yields): (Vec<_>, Vec<_>) = unseen.into_iter().partition(|(exit, _)| is_return(ir, *exit));
        for (terminator, leaving) in returns.into_iter().chain(yields) {
            this.add_unseen(ir, &flow, terminator, leaving);
        }
        this
    }

    /// What an op is given from outside itself stays ours, since its results keep that alive.
    fn add_unseen(&mut self, ir: &Ir, flow: &ViewFlow, terminator: Op, mut leaving: Vec<Value>) {
        let Some(parent) = terminator.parent_op(ir) else { return };
        leaving.retain(|value| value.is_defined_inside(ir, parent));
        let is_inside = |link, source: Value| link == Link::Local && source.is_defined_inside(ir, parent);
        for source in flow.sources(leaving, is_inside) {
            if self.values.insert(source) && !is_return(ir, terminator) {
                self.lost.insert(source, terminator);
            }
        }
    }

    /// Fails for an allocation that nothing frees, because it leaves its region in a way that cannot be followed.
    pub fn check_not_lost(&self, ir: &Ir, allocation: Value) -> Result {
        self.lost.get(&allocation).map_or(Ok(()), |&exit| Err(cannot_follow(ir, allocation, exit)))
    }

    pub fn contains(&self, value: Value) -> bool {
        self.values.contains(&value)
    }

    /// Whether the input has seen to it that a value, if it is returned, is the caller's own.
    pub fn is_returned_by_hand(&self, value: Value) -> bool {
        self.handled.contains(&value)
    }
}

/// The error for a buffer that would leak.
pub(super) fn cannot_follow(ir: &Ir, owner: Value, exit: Op) -> Diagnostic {
    let message = format!(
        "passes on a buffer where deallocation cannot follow it; allocate it outside this region, or mark its \
         allocation '{MANUAL_DEALLOCATION}' and free it yourself"
    );
    exit.error(ir, message).with_note(owner.location(ir), "the buffer is defined here")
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
        let edges = edges_from(ir, parent, terminator).into_iter();
        let flows = edges.flat_map(|edge| edge.flows(ir, parent, terminator)).chain(branch_flows(ir, terminator));
        let passed: FxHashSet<Use> = flows.map(|(operand, _)| operand).collect();
        used.retain(|operand| !passed.contains(operand));
    }
    used.into_iter().map(|operand| operand.value(ir)).collect()
}
