//! The ops at which a buffer is allocated, freed, stored or returned.

use purlin_dataflow::may_point;
use purlin_interfaces::{Call, EffectKind, Function, Resource, allocated_in, freed_by, own_effects};
use purlin_ir::{Ir, Op, Traits, Type, Value, Values};
use rustc_hash::FxHashSet;

/// Marks an op whose buffers the program frees by itself.
pub(crate) const MANUAL_DEALLOCATION: &str = "bufferization.manual_deallocation";

/// The buffers that an op gives, if it is marked [`MANUAL_DEALLOCATION`].
pub(crate) fn managed_by_hand(ir: &Ir, op: Op) -> &[Value] {
    let gives_buffer = op.results(ir).iter().any(|result| result.ty(ir).is_memref(ir));
    if gives_buffer && op.attr(ir, MANUAL_DEALLOCATION).is_some() { op.results(ir) } else { &[] }
}

/// Whether an op frees one buffer and allocates its replacement.
pub(crate) fn is_reallocation(ir: &Ir, op: Op) -> bool {
    op.results(ir).iter().any(|&result| allocated_in(ir, result).is_some()) && !freed_by(ir, op).is_empty()
}

/// The buffer that an op frees, if it does nothing else.
pub(crate) fn only_freed_by(ir: &Ir, op: Op) -> Option<Value> {
    let [buffer] = *op.operands(ir) else { return None };
    let only_frees = matches!(own_effects(ir, op)?[..], [effect] if effect.kind == EffectKind::Free);
    (only_frees && op.results(ir).is_empty() && op.regions(ir).is_empty()).then_some(buffer)
}

/// Whether a value is a new buffer on the heap that its user must free: an allocation, or the result of a call.
pub(crate) fn is_allocated(ir: &Ir, value: Value) -> bool {
    let makes_it = |op: Op| op.model::<dyn Call>(ir).is_some() || allocated_in(ir, value) == Some(Resource::DEFAULT);
    value.ty(ir).is_memref(ir) && value.defining_op(ir).is_some_and(makes_it)
}

/// The operands whose descriptors an op may store: it may write, and has a memref whose elements are of their type.
pub(crate) fn stored_by(ir: &Ir, op: Op) -> Values {
    let memrefs = op.operands(ir).iter().map(|operand| operand.ty(ir)).filter(|ty| ty.is_memref(ir));
    let elements: FxHashSet<Type> = memrefs.map(|ty| ty.element(ir)).filter(|ty| may_point(ir, *ty)).collect();
    let may_write = || {
        let is_followed = op.model::<dyn Call>(ir).is_some() || op.has(ir, Traits::TERMINATOR);
        !is_followed && own_effects(ir, op).is_none_or(|all| all.iter().any(|effect| effect.kind == EffectKind::Write))
    };
    if elements.is_empty() || !may_write() {
        return Values::new();
    }
    op.operands(ir).iter().copied().filter(|operand| elements.contains(&operand.ty(ir))).collect()
}

/// Whether an op returns from a function.
pub(crate) fn is_return(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::RETURN_LIKE) && op.parent_op(ir).is_some_and(|parent| Function::of(ir, parent).is_some())
}
