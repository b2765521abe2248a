//! Whether an op may run when the program would not have run it.

use purlin_ir::{Ir, Op, Traits};

use crate::effects::all_through;
use crate::is_effect_free;

/// For an op that is speculatable only on some operands, such as a division. Any `fn(&Ir, Op) -> bool` is a model.
pub trait Speculation: Sync {
    /// Whether the op itself ends with defined behaviour. With [`Traits::RECURSIVELY_SPECULATABLE`], so must its ops.
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool;
}

crate::interface!(Speculation);

impl<F: Fn(&Ir, Op) -> bool + Sync> Speculation for F {
    fn is_speculatable(&self, ir: &Ir, op: Op) -> bool {
        self(ir, op)
    }
}

/// Whether the op ends, with defined behaviour, even where the program would not have run it.
pub fn is_speculatable(ir: &Ir, op: Op) -> bool {
    all_through(ir, op, Traits::RECURSIVELY_SPECULATABLE, |nested| match nested.model::<dyn Speculation>(ir) {
        Some(model) => model.is_speculatable(ir, nested),
        None => nested.def(ir).traits.intersects(Traits::SPECULATABLE | Traits::RECURSIVELY_SPECULATABLE),
    })
}

/// Whether the op is speculatable and touches no memory, so that it can move below its operands, and if it
/// [`is_in_bounds`] also out of any condition or loop.
pub fn is_pure(ir: &Ir, op: Op) -> bool {
    is_effect_free(ir, op) && is_speculatable(ir, op)
}

/// For a speculatable op that, once it works on buffers, touches memory which its operands may not have: an element or
/// a slice of a tensor, say. Any `fn(&Ir, Op) -> bool` is a model.
pub trait InBounds: Sync {
    /// Whether the op stays inside its operands, whatever they hold.
    fn is_in_bounds(&self, ir: &Ir, op: Op) -> bool;
}

crate::interface!(InBounds);

impl<F: Fn(&Ir, Op) -> bool + Sync> InBounds for F {
    fn is_in_bounds(&self, ir: &Ir, op: Op) -> bool {
        self(ir, op)
    }
}

/// Whether no op in `op` may go out of bounds. If one may, `op` must not move to where it runs unasked.
pub fn is_in_bounds(ir: &Ir, op: Op) -> bool {
    op.walk(ir).all(|nested| nested.model::<dyn InBounds>(ir).is_none_or(|model| model.is_in_bounds(ir, nested)))
}

/// Whether the op may keep those after it from running, as an assertion does, or shows the world that it ran.
pub fn may_interrupt(ir: &Ir, op: Op) -> bool {
    !crate::all_effects(ir, op, |_, effect| effect.value.is_some())
}
