//! The canonical forms of `arith.select`.

use purlin_interfaces::require;
use purlin_ir::{Rewriter, Type};

use crate::matchers::{negated_operand, scalar_constant};
use crate::*;

/// A select inside one with the same condition always picks the same side.
pub(super) fn skip_nested_select(rw: &mut Rewriter, select: Select) -> Option<()> {
    let (side, inner) = [2, 1].into_iter().find_map(|side| {
        let inner = select.0.operand(rw, side).defined_by::<Select>(rw)?;
        (inner != select && inner.condition(rw) == select.condition(rw)).then_some((side, inner))
    })?;
    rw.set_operand(select.0, side, inner.0.operand(rw, side));
    Some(())
}

pub(super) fn select_on_negation(rw: &mut Rewriter, select: Select) -> Option<()> {
    let condition = negated_operand(rw, select.condition(rw))?;
    rw.set_operands(select.0, &[condition, select.false_value(rw), select.true_value(rw)]);
    Some(())
}

/// Choosing between one and zero is the condition, or its negation, extended.
pub(super) fn select_of_bits(rw: &mut Rewriter, select: Select) -> Option<()> {
    let (ty, mut bit) = (select.result(rw).ty(rw), select.condition(rw));
    require(ty.is_signless_int(rw))?;
    let (if_true, if_false) =
        (scalar_constant(rw, select.true_value(rw))?, scalar_constant(rw, select.false_value(rw))?);
    require((if_true.is_one() && if_false.is_zero()) || (if_true.is_zero() && if_false.is_one()))?;
    if if_true.is_zero() {
        let one = Constant::bool(rw, true);
        bit = XOrI::build(rw, bit, one).result(rw);
    }
    if ty != Type::I1 {
        bit = ExtUI::build(rw, ty, bit).result(rw);
    }
    rw.replace_op(select.0, &[bit]);
    Some(())
}
