//! The buffers that are not the deallocator's to free: the input frees them, or they escape where it cannot follow.

use purlin_interfaces::{Call, CallGraph, EffectKind, Function, branch_flows, own_effects};
use purlin_ir::{Ir, Op, Owner, Traits, Value, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use super::may_point;
use super::ownership::is_allocated;
use crate::edges::{all_edges, all_flows};

#[derive(Default)]
pub(super) struct Unmanaged {
    /// Everything that a freed or escaping value may come from.
    values: FxHashSet<Value>,
    /// Returned values that may come from something that the input frees on another path.
    returned_by_hand: FxHashSet<Value>,
}

/// Which values each value may come from.
struct Origins<'a> {
    ir: &'a Ir,
    passed: FxHashMap<Value, Values>,
    calls: CallGraph,
}

impl Unmanaged {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let (mut freed, mut escaping) = (Vec::new(), Vec::new());
        let points = |value: &Value| may_point(ir, value.ty(ir));
        for op in root.walk(ir).filter(|op| op.operands(ir).iter().any(points) || op.has(ir, Traits::TERMINATOR)) {
            if let Some(dealloc) = op.cast::<purlin_bufferization_ops::Dealloc>(ir) {
                freed.extend(dealloc.memrefs(ir));
            } else if op.might_have(ir, Traits::TERMINATOR) && op.next(ir).is_none() {
                escaping.extend(leaving_unseen(ir, op).map(|value| (value, op.parent_op(ir))));
            } else if let Some(effects) = own_effects(ir, op).filter(|effects| !effects.is_empty()) {
                // A reallocation's free is ours to add once it is expanded.
                let frees = effects
                    .iter()
                    .filter(|effect| effect.kind == EffectKind::Free && !op.is::<purlin_memref::Realloc>(ir));
                freed.extend(frees.filter_map(|effect| effect.value));
                // An operand that has the type of what is written is itself being stored.
                let written =
                    effects.iter().filter(|effect| effect.kind == EffectKind::Write).filter_map(|effect| effect.value);
                let stored = written.map(|target| target.ty(ir).element(ir)).filter(|element| element.is_memref(ir));
                escaping.extend(
                    stored
                        .flat_map(|ty| op.operands(ir).iter().filter(move |value| value.ty(ir) == ty))
                        .map(|value| (*value, None)),
                );
            }
        }
        if freed.is_empty() && escaping.is_empty() {
            return Self::default();
        }
        let origins = Origins::new(ir, root);
        let mut this = Self::default();
        origins.close(&mut this.values, freed, None);
        for exit in origins.calls.nodes().flat_map(|node| node.function.returns(ir)) {
            let is_by_hand = |value: &Value| origins.reaches(*value, &this.values);
            this.returned_by_hand.extend(exit.operands(ir).iter().copied().filter(points).filter(is_by_hand));
        }
        for (value, within) in escaping {
            let mut found = FxHashSet::default();
            origins.close(if within.is_some() { &mut found } else { &mut this.values }, vec![value], within);
            this.values.extend(found);
        }
        this
    }

    pub fn contains(&self, value: Value) -> bool {
        self.values.contains(&value)
    }

    /// Whether the input has seen to it that a returned value is the caller's own.
    pub fn is_returned_by_hand(&self, value: Value) -> bool {
        self.returned_by_hand.contains(&value)
    }
}

/// What a terminator uses without passing it along a known edge. Nothing can be freed after a terminator.
fn leaving_unseen(ir: &Ir, terminator: Op) -> impl Iterator<Item = Value> {
    let parent = terminator.parent_op(ir);
    let returns =
        terminator.has(ir, Traits::RETURN_LIKE) && parent.is_some_and(|parent| Function::of(ir, parent).is_some());
    let used: Vec<_> = terminator
        .walk(ir)
        .flat_map(|op| op.operand_uses(ir))
        .filter(|at| may_point(ir, at.value(ir).ty(ir)))
        .collect();
    let mut passed = FxHashSet::default();
    if let Some(parent) = parent.filter(|_| !used.is_empty()) {
        let edges = all_edges(ir, parent).into_iter().filter(|(source, _)| *source == terminator);
        passed.extend(
            edges
                .flat_map(|(_, edge)| edge.flows(ir, parent, terminator))
                .chain(branch_flows(ir, terminator))
                .map(|(at, _)| at),
        );
    }
    let is_seen = move |at: &purlin_ir::Use| passed.contains(at) || returns && at.value(ir).ty(ir).is_memref(ir);
    used.into_iter().filter(move |at| !is_seen(at)).map(|at| at.value(ir))
}

impl<'a> Origins<'a> {
    fn new(ir: &'a Ir, root: Op) -> Self {
        let mut passed = FxHashMap::<Value, Values>::default();
        all_flows(ir, root).for_each(|(operand, target)| passed.entry(target).or_default().push(operand.value(ir)));
        Self { ir, passed, calls: CallGraph::new(ir, root) }
    }

    fn sources(&self, value: Value, across_calls: bool) -> Values {
        let ir = self.ir;
        if let Some(passed) = self.passed.get(&value) {
            return passed.clone();
        }
        match value.owner(ir) {
            Owner::Op(op) if is_allocated(ir, op, value) || op.is::<purlin_memref::Load>(ir) => Values::new(),
            Owner::Op(op) => op.operands(ir).iter().copied().filter(|operand| may_point(ir, operand.ty(ir))).collect(),
            Owner::Block(block) => {
                let function = block
                    .parent_op(ir)
                    .and_then(|op| Function::of(ir, op))
                    .filter(|_| across_calls && block.is_entry(ir));
                let calls =
                    function.and_then(|function| self.calls.node(function)).into_iter().flat_map(|node| &node.calls);
                let argument = |call: &Op| {
                    Some(call.operand(ir, call.model::<dyn Call>(ir)?.arguments(ir, *call).nth(value.position(ir))?))
                };
                calls.filter_map(argument).collect()
            }
        }
    }

    /// Adds values and all that they may come from. With `within`, only values that are defined inside that op.
    fn close(&self, set: &mut FxHashSet<Value>, mut pending: Vec<Value>, within: Option<Op>) {
        while let Some(value) = pending.pop() {
            if within.is_none_or(|op| value.is_defined_inside(self.ir, op)) && set.insert(value) {
                pending.extend(self.sources(value, within.is_none()));
            }
        }
    }

    /// Whether a value may come, within its function, from an allocation or a donated argument in `set`.
    fn reaches(&self, value: Value, set: &FxHashSet<Value>) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![value]);
        while let Some(value) = pending.pop() {
            if set.contains(&value) && super::ownership::starts_owned(self.ir, value) {
                return true;
            }
            if seen.insert(value) {
                pending.extend(self.sources(value, false));
            }
        }
        false
    }
}
