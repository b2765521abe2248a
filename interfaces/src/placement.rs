//! Limits on where code may go, beyond dominance and effects.

use purlin_ir::{Ir, Op, Region};

/// For ops that care where they and their operands are, as affine ones do. A registered op with no model can be inlined
/// anywhere and accepts any inlined code; an unregistered one does neither.
pub trait Placement: Sync {
    /// Whether this op, which is in the body of a function, stays valid when that body replaces `call`.
    fn can_be_inlined(&self, _ir: &Ir, _op: Op, _call: Op) -> bool {
        true
    }

    /// Whether `body` may replace a call that is directly in one of this op's regions.
    fn accepts_inlining(&self, _ir: &Ir, _op: Op, _body: Region) -> bool {
        true
    }

    /// Whether the ops that compute this op's `index` operands must not move into deeper regions.
    fn pins_indices(&self, _ir: &Ir, _op: Op) -> bool {
        false
    }
}

crate::interface!(Placement);
