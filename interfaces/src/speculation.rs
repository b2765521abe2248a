//! Whether an op may run when the program would not have run it.

use purlin_ir::Limit;
use purlin_ir::{Ir, Op, Traits, Value};

use crate::effects::all_through;
use crate::{defined_range, is_effect_free};

/// The ops between two ops of which the later is proved to run. Past it, it may not run.
const SURE_DISTANCE: Limit = Limit::new("sure-distance", 256);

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

/// Whether the op is speculatable and touches no memory, so that it can move below its operands. To move out of a
/// condition or a loop it needs [`can_run_unasked`].
pub fn is_pure(ir: &Ir, op: Op) -> bool {
    is_effect_free(ir, op) && is_speculatable(ir, op)
}

/// For a speculatable op that still has a precondition, which MLIR leaves out of speculation: an index or a slice is
/// inside its tensor, sizes agree and are not negative, a condition is not poison. Any `fn(&Ir, Op) -> bool` is a model.
pub trait InBounds: Sync {
    /// Whether the precondition is proved from the operands' types and definitions.
    fn is_in_bounds(&self, ir: &Ir, op: Op) -> bool;
}

crate::interface!(InBounds);

impl<F: Fn(&Ir, Op) -> bool + Sync> InBounds for F {
    fn is_in_bounds(&self, ir: &Ir, op: Op) -> bool {
        self(ir, op)
    }
}

/// Whether every op in `op` is proved to meet its precondition.
pub fn is_in_bounds(ir: &Ir, op: Op) -> bool {
    op.walk(ir).all(|nested| match nested.model::<dyn InBounds>(ir) {
        Some(model) => model.is_in_bounds(ir, nested),
        None => !nested.has(ir, Traits::ELEMENTWISE) || operand_sizes_agree(ir, nested),
    })
}

/// An elementwise op needs tensors of one size, which equal types show only where they are static.
fn operand_sizes_agree(ir: &Ir, op: Op) -> bool {
    let mut tensors = op.operands(ir).iter().copied().filter(|operand| operand.ty(ir).is_tensor(ir));
    let Some(first) = tensors.next() else { return true };
    tensors.all(|other| other == first || [first, other].iter().all(|tensor| tensor.ty(ir).has_static_shape(ir)))
}

/// Whether the op may move to where it runs although the program would not have run it.
pub fn can_run_unasked(ir: &Ir, op: Op) -> bool {
    is_pure(ir, op) && is_in_bounds(ir, op)
}

/// Whether an index is a valid size wherever it is available, and not only where its users run.
pub fn is_valid_size(ir: &Ir, size: Value) -> bool {
    defined_range(ir, size).is_some_and(|range| range.is_non_negative())
}

/// Whether the op may keep those after it from running, as an assertion does, or shows the world that it ran.
pub fn may_interrupt(ir: &Ir, op: Op) -> bool {
    !crate::all_effects(ir, op, |_, effect| effect.value.is_some())
}

/// Whether `later` runs whenever `earlier` does, so that what it promises already holds at `earlier`.
///
/// ```mlir
/// %padded = tensor.pad %t ... : tensor<?xf32> to tensor<?xf32>
/// cf.assert %has_four, "wrong size"
/// %four = tensor.cast %padded : tensor<?xf32> to tensor<4xf32>
/// ```
///
/// The cast says nothing about the pad, because it does not run when the size is another.
pub fn is_sure_to_follow(ir: &Ir, earlier: Op, later: Op) -> bool {
    if earlier.parent_block(ir) != later.parent_block(ir) {
        return false;
    }
    let following = std::iter::successors(earlier.next(ir), |op| op.next(ir));
    SURE_DISTANCE.take(following).find(|&op| op == later || may_interrupt(ir, op)) == Some(later)
}
