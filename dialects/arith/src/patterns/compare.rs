//! The canonical forms of comparisons.

use std::cmp::Ordering;

use purlin_interfaces::require;
use purlin_ir::number::{Float, IntComparison};
use purlin_ir::{Attr, Rewriter, Value};

use crate::conversion::Conversion;
use crate::matchers::{converted, extended, negated_operand, width};
use crate::{CmpF, CmpFPredicate, CmpI, CmpIPredicate, Constant, XOrI};

/// `1 < x` is `x > 1`.
pub(super) fn move_constant_right(rw: &mut Rewriter, compare: CmpI) -> Option<()> {
    let (lhs, rhs) = (compare.lhs(rw), compare.rhs(rw));
    require(lhs.constant(rw).is_some() && rhs.constant(rw).is_none())?;
    compare.set_predicate(rw, compare.predicate(rw).comparison().swapped().into());
    rw.set_operands(compare.0, &[rhs, lhs]);
    Some(())
}

/// `!(x < y)` is `x >= y`.
pub(super) fn negate_comparison(rw: &mut Rewriter, xor: XOrI) -> Option<()> {
    let compare = negated_operand(rw, xor.result(rw))?.defined_by::<CmpI>(rw)?;
    require(xor.rhs(rw).constant(rw) == Some(Attr::TRUE))?;
    let (lhs, rhs, predicate) = (compare.lhs(rw), compare.rhs(rw), compare.predicate(rw).comparison().negated());
    let negated = CmpI::build(rw, lhs, rhs, predicate.into());
    rw.replace_op_with(xor.into(), negated);
    Some(())
}

/// `ext(x) == ext(y)` is `x == y`.
pub(super) fn compare_before_extension(rw: &mut Rewriter, compare: CmpI) -> Option<()> {
    require(matches!(compare.predicate(rw), CmpIPredicate::Eq | CmpIPredicate::Ne))?;
    let ((x, signed), (y, other)) = (extended(rw, compare.lhs(rw))?, extended(rw, compare.rhs(rw))?);
    require(signed == other && x.ty(rw) == y.ty(rw))?;
    rw.set_operands(compare.0, &[x, y]);
    Some(())
}

/// A converted integer is compared with a float constant as an integer, if the conversion cannot change the answer.
pub(super) fn compare_before_conversion(rw: &mut Rewriter, compare: CmpF) -> Option<()> {
    let bound = compare.rhs(rw).constant(rw)?.as_float(rw).filter(|bound| !bound.is_nan())?;
    let (Conversion::IntToFloat { signed }, x) = converted(rw, compare.lhs(rw))? else { return None };
    let predicate = compare.predicate(rw);
    require(
        !matches!(predicate, CmpFPredicate::False | CmpFPredicate::True)
            && !may_round_across(width(rw, x), signed, bound),
    )?;
    let [below, equal, above] =
        [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| predicate.holds(Some(order)));
    let is_whole =
        bound.round_to_integral(purlin_ir::number::Rounding::TowardZero).compare(bound) == Some(Ordering::Equal);
    let is_in_range = |_: &_| signed || !bound.is_negative() || bound.is_zero();
    // The answer for an integer that is between the bound and zero.
    let toward_zero = if bound.is_negative() { above } else { below };
    let replacement: Value = match bound.to_int(width(rw, x), signed).filter(is_in_range) {
        None => Constant::bool(rw, toward_zero),
        Some(truncated) => {
            // A bound that is not whole was rounded toward zero, so an equal integer lies on that side of it.
            let equal = if is_whole { equal } else { toward_zero };
            let signed_comparison = match (below, equal, above) {
                (false, true, false) => Some(IntComparison::Eq),
                (true, false, true) => Some(IntComparison::Ne),
                (true, false, false) => Some(IntComparison::Slt),
                (true, true, false) => Some(IntComparison::Sle),
                (false, false, true) => Some(IntComparison::Sgt),
                (false, true, true) => Some(IntComparison::Sge),
                _ => None,
            };
            match signed_comparison.map(|comparison| if signed { comparison } else { comparison.to_unsigned() }) {
                Some(comparison) => {
                    let bound = Constant::of(rw, Attr::scalar(rw, x.ty(rw), truncated.into()));
                    CmpI::build(rw, x, bound, comparison.into()).result(rw)
                }
                None => Constant::bool(rw, equal),
            }
        }
    };
    rw.replace_op(compare.0, &[replacement]);
    Some(())
}

/// Whether some integer of `width` bits may be rounded onto or past `bound` when it becomes a float.
fn may_round_across(width: u32, signed: bool, bound: Float) -> bool {
    let (format, magnitude_bits) = (bound.format(), (width - u32::from(signed && width > 0)) as i32);
    let power_of_two = |exponent: i32| Float::from_f64(format, 2f64.powi(exponent));
    let is_at_least = |limit: Float| bound.abs().compare(limit) != Some(Ordering::Less);
    if width <= format.precision() && power_of_two(magnitude_bits).is_finite() {
        return false;
    }
    // Integers below the first limit convert exactly, and none becomes a float at or above the second.
    let (exact_below, none_from) = (power_of_two(format.precision() as i32), power_of_two(magnitude_bits + 1));
    is_at_least(exact_below) && !(none_from.is_finite() && is_at_least(none_from))
}
