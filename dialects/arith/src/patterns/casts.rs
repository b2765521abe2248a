//! The canonical forms of casts.

use purlin_interfaces::require;
use purlin_ir::number::{Float, FloatFormat};
use purlin_ir::{Op, OpDef, Rewriter};

use crate::conversion::Conversion;
use crate::fold::is_exact_extension;
use crate::matchers::{converted, extended, width};
use crate::*;

fn extension(signed: bool) -> &'static OpDef {
    if signed { ExtSI::DEF } else { ExtUI::DEF }
}

/// `ext(x) & ext(y)` is `ext(x & y)`.
pub(super) fn narrow_bitwise_op(rw: &mut Rewriter, op: Op) -> Option<()> {
    let ((x, signed), (y, other)) = (extended(rw, op.operand(rw, 0))?, extended(rw, op.operand(rw, 1))?);
    require(signed == other && x.ty(rw) == y.ty(rw))?;
    let narrow = IntBinary::build(rw, op.def(rw), x, y).result(rw);
    let wide = Cast::build(rw, extension(signed), op.result(rw, 0).ty(rw), narrow);
    rw.replace_op_with(op, wide);
    Some(())
}

/// Two casts in a row that one can do.
pub(super) fn merge_casts(rw: &mut Rewriter, op: Op) -> Option<()> {
    use Conversion::*;
    let (middle, result) = (op.operand(rw, 0), op.result(rw, 0));
    let (inner, source) = converted(rw, middle)?;
    let narrows = width(rw, source) > width(rw, result);
    let def = match (inner, Conversion::of(rw, op)?) {
        (ExtendInt { signed: false }, ExtendInt { signed: true }) => ExtUI::DEF,
        (ExtendInt { signed }, ExtendInt { signed: again } | Index { signed: again }) if signed == again => op.def(rw),
        (ExtendInt { signed }, TruncateInt) if !narrows => extension(signed),
        (ExtendInt { .. } | TruncateInt, TruncateInt) => {
            // What the flags promise of the middle value says nothing of the source's dropped bits.
            let first = middle.defined_by::<TruncI>(rw).map_or(Overflow::NONE, |first| first.overflow_flags(rw));
            TruncI(op).set_overflow_flags(rw, first & TruncI(op).overflow_flags(rw));
            TruncI::DEF
        }
        (ExtendFloat, TruncateFloat) if narrows && is_exact_extension(rw, source.ty(rw), middle.ty(rw)) => TruncF::DEF,
        (IntToFloat { signed }, TruncateFloat) if TruncF(op).roundingmode(rw).is_none() => {
            let [first, second] = [middle, result].map(|value| value.ty(rw).element(rw).float_format(rw));
            require(rounds_once(width(rw, source), first?, second?))?;
            if signed { SIToFP::DEF } else { UIToFP::DEF }
        }
        (Bits, Bits) => Bitcast::DEF,
        // A round trip is the identity only if the type in the middle drops no bit.
        (Index { signed }, Index { signed: again }) if signed == again && source.ty(rw) == result.ty(rw) => {
            require(width(rw, middle) >= width(rw, source))?;
            rw.replace_op(op, &[source]);
            return Some(());
        }
        _ => return None,
    };
    if def == op.def(rw) {
        rw.set_operand(op, 0, source);
    } else {
        let merged = Cast::build(rw, def, result.ty(rw), source);
        rw.replace_op_with(op, merged);
    }
    Some(())
}

/// Whether converting an integer of `width` bits through `middle` to `target` equals converting it directly: the first
/// step is exact, at least for all integers that do not overflow the second.
fn rounds_once(width: u32, middle: FloatFormat, target: FloatFormat) -> bool {
    let first_inexact = 2f64.powi(middle.precision() as i32);
    let is_finite_in = |format| Float::from_f64(format, first_inexact).is_finite();
    middle.precision() >= width || (is_finite_in(middle) && !is_finite_in(target))
}

/// A truncation that drops just the bits that a signed shift filled does not need them to be the sign.
pub(super) fn truncated_shift_ignores_sign(rw: &mut Rewriter, truncation: TruncI) -> Option<()> {
    let shift = truncation.input(rw).defined_by::<ShRSI>(rw)?;
    let (x, amount) = (shift.lhs(rw), shift.rhs(rw));
    let dropped = width(rw, x) - width(rw, truncation.result(rw));
    require(matchers::int(rw, amount.constant(rw))?.to_u64() == Some(dropped.into()))?;
    let unsigned = ShRUI::build(rw, x, amount);
    unsigned.set_is_exact(rw, shift.is_exact(rw));
    truncation.set_overflow_flags(rw, Overflow::NONE);
    truncation.set_input(rw, unsigned.result(rw));
    Some(())
}
