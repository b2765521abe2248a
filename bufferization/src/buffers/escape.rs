//! Escape analysis: what may happen to each buffer, as far as that decides where it may be allocated and freed.

use purlin_interfaces::{Call, CallGraph, CallNode, Function, Side, freed_by, has_only_visible_uses};
use purlin_ir::{Ir, Op, Region, Traits, Use, Value, with_stack};
use rustc_hash::FxHashSet;

use crate::lifecycle::{is_allocated, is_return, managed_by_hand, only_freed_by, stored_by};
use purlin_dataflow::{Link, Scope, ViewFlow, may_point, pointers};

pub(super) struct EscapeAnalysis {
    pub flow: ViewFlow,
    /// What may be freed other than by a `memref.dealloc` of the allocation itself, or be stored in memory.
    given_away: FxHashSet<Value>,
    returned: FxHashSet<Value>,
}

impl EscapeAnalysis {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let (mut given_away, mut returned) = (Vec::new(), Vec::new());
        for op in root.walk(ir).filter(|op| pointers(ir, op.operands(ir)).next().is_some()) {
            if is_return(ir, op) {
                returned.extend(pointers(ir, op.operands(ir)));
            } else if !only_freed_by(ir, op).is_some_and(|buffer| is_plain_allocation(ir, buffer)) {
                given_away.extend(freed_by(ir, op).into_iter().chain(stored_by(ir, op)));
            }
        }
        given_away.extend(root.walk(ir).flat_map(|op| managed_by_hand(ir, op)));
        let flow = ViewFlow::new(ir, root, Scope::WithinFunctions);
        let given_away = flow.sources(given_away, |_, _| true);
        let returned = flow.sources(returned, |link, _| link != Link::IntoCallee);
        Self { flow, given_away, returned }
    }

    /// Whether a buffer may be stored in memory, or freed by anything but its [`own_frees`].
    pub fn is_given_away(&self, buffer: Value) -> bool {
        self.given_away.contains(&buffer)
    }

    /// Whether anything may free a buffer, or store it for others to free.
    pub fn is_released(&self, ir: &Ir, buffer: Value) -> bool {
        self.is_given_away(buffer) || own_frees(ir, buffer).next().is_some()
    }

    pub fn is_returned(&self, buffer: Value) -> bool {
        self.returned.contains(&buffer)
    }

    /// Whether some buffer plainly leaks, so that deallocation must be still to come. If none does, nothing may come
    /// that mends a new leak. A function that cannot run leaks nothing.
    pub fn await_deallocation(&self, ir: &Ir, root: Op) -> bool {
        let is_kept = |value: Value| is_allocated(ir, value) && !self.is_released(ir, value);
        let keeps_more_than_it_returns = |function: Function| {
            let results = function.types(ir, Side::Results).iter().filter(|ty| may_point(ir, **ty)).count();
            function.body(ir).is_some_and(|body| most_on_one_path(ir, body, &is_kept) > results)
        };
        let calls = ir.analysis::<CallGraph>(root);
        let is_dead = |function: Function| calls.node(function).is_some_and(|node| !may_run(ir, node, root));
        let mut results = root.walk(ir).flat_map(|op| op.results(ir)).copied();
        let is_in_dead_function =
            |value: Value| value.owner_op(ir).and_then(|op| Function::around(ir, op)).is_some_and(is_dead);
        results.any(|value| is_kept(value) && !self.is_returned(value) && !is_in_dead_function(value))
            || calls.nodes().any(|node| may_run(ir, node, root) && keeps_more_than_it_returns(node.function))
    }
}

/// Whether anything may call a function of `root`.
pub(super) fn may_run(ir: &Ir, node: &CallNode, root: Op) -> bool {
    let function = node.function.op();
    !node.calls.is_empty() || node.address_taken || function == root || !has_only_visible_uses(ir, function, root)
}

/// How many results that `counts` picks are certainly defined in one run of a region, on the path that has the most.
fn most_on_one_path(ir: &Ir, region: Region, counts: &impl Fn(Value) -> bool) -> usize {
    let (mut most, mut in_entry) = (0, 0);
    for block in region.blocks(ir) {
        let mut so_far = in_entry;
        for op in block.ops(ir) {
            let inside = op.regions(ir).iter().map(|nested| with_stack(|| most_on_one_path(ir, *nested, counts)));
            let own = op.results(ir).iter().filter(|result| counts(**result)).count();
            most = most.max(so_far + inside.max().unwrap_or(0).max(own));
            so_far += own;
        }
        if block.is_entry(ir) {
            in_entry = so_far;
        }
    }
    most
}

/// Whether a value is a new buffer that can come from no other, as the result of a call can.
fn is_plain_allocation(ir: &Ir, value: Value) -> bool {
    let is_call = |op: Op| op.model::<dyn Call>(ir).is_some();
    is_allocated(ir, value) && !value.defining_op(ir).is_some_and(is_call)
}

/// The frees that name the buffer itself.
pub(super) fn own_frees(ir: &Ir, buffer: Value) -> impl Iterator<Item = Op> {
    buffer.users(ir).filter(|user| only_freed_by(ir, *user).is_some())
}

/// How many regions are around a region, itself included.
pub(super) fn depth(ir: &Ir, region: Region) -> usize {
    region.ancestors(ir).count()
}

/// The terminators that take a value out of their region, each with that region.
pub(super) fn exits(ir: &Ir, value: Value) -> impl Iterator<Item = (Use, Region)> {
    value.uses(ir).filter_map(|operand| {
        let user = operand.user(ir);
        let leaves =
            user.might_have(ir, Traits::TERMINATOR) && user.next(ir).is_none() && user.successors(ir).is_empty();
        Some((operand, user.parent_region(ir).filter(|_| leaves)?))
    })
}
