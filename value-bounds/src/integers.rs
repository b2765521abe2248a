//! The facts and conditions of the integer operations that dialects share.

use purlin_ir::affine::AffineExpr;
use purlin_ir::number::{IntComparison, IntOperation};
use purlin_ir::{Ir, Type, Value};

use crate::quantity::integer_width;
use crate::{Condition, Facts, Quantity};

impl Facts<'_> {
    /// The subject is the result of an operation on two integers of its own type. With `no_signed_wrap`, a result that
    /// does not fit is poison.
    pub fn results_from(&mut self, operation: IntOperation, lhs: Value, rhs: Value, no_signed_wrap: bool) {
        use IntOperation::*;
        let Some(width) = integer_width(self.ir, lhs.ty(self.ir)) else { return };
        let [lhs, rhs] = [lhs, rhs].map(|operand| self.of(operand));
        let power = rhs.as_const().filter(|shift| (0..i64::from(width) - 1).contains(shift)).map(|shift| 1 << shift);
        let divisor = rhs.as_const().filter(|&divisor| divisor > 0);
        let mut wrapping = |value: AffineExpr| if no_signed_wrap { self.equals(value) } else { self.wraps(value) };
        match (operation, power, divisor) {
            (Add, ..) => wrapping(lhs + rhs),
            (Sub, ..) => wrapping(lhs - rhs),
            (Mul, ..) => wrapping(lhs * rhs),
            (Shl, Some(power), _) => wrapping(lhs * power),
            (MinS | MaxS, ..) => {
                let value = if operation == MinS { self.min([lhs, rhs]) } else { self.max([lhs, rhs]) };
                self.equals(value);
            }
            (MinU | MaxU, ..) => self.unsigned_extremum(operation == MinU, lhs, rhs),
            (FloorDivS, _, Some(by)) | (ShrS, Some(by), _) => self.equals(lhs.floor_div(by)),
            (CeilDivS, _, Some(by)) => self.equals(lhs.ceil_div(by)),
            (DivS, _, Some(by)) => {
                let quotient = self.truncated_quotient(&lhs, by);
                self.equals(quotient);
            }
            (RemS, _, Some(by)) => {
                let quotient = self.truncated_quotient(&lhs, by);
                self.equals(lhs - quotient * by);
            }
            (DivU, _, Some(by)) | (ShrU, Some(by), _) => self.unsigned_quotient(&lhs, by, lhs.floor_div(by)),
            (CeilDivU, _, Some(by)) => self.equals_if(std::slice::from_ref(&lhs), lhs.ceil_div(by)),
            (RemU, _, Some(by)) => self.unsigned_remainder(lhs, by),
            (RemU, ..) => self.below_if(&[rhs.clone() - 1], rhs),
            (RemS, ..) => self.below_if(&[lhs, rhs.clone() - 1], rhs),
            (And, ..) => self.masked(lhs, rhs),
            _ => {}
        }
    }

    /// The quotient rounded toward zero, which is the one rounded down of the positive part plus the one rounded up of
    /// the negative part.
    fn truncated_quotient(&mut self, dividend: &AffineExpr, by: i64) -> AffineExpr {
        let positive = self.max([dividend.clone(), 0.into()]);
        positive.floor_div(by) + (dividend - &positive).ceil_div(by)
    }

    fn unsigned_quotient(&mut self, dividend: &AffineExpr, by: i64, quotient: AffineExpr) {
        self.equals_if(std::slice::from_ref(dividend), quotient);
        if by > 1 {
            self.at_least(0.into());
        }
    }

    fn unsigned_remainder(&mut self, dividend: AffineExpr, by: i64) {
        // A power of two divides the type's modulus, so the sign of the dividend does not matter.
        if by.count_ones() == 1 {
            return self.equals(dividend.modulo(by));
        }
        self.equals_if(std::slice::from_ref(&dividend), dividend.modulo(by));
        self.at_least(0.into());
        self.at_most((by - 1).into());
    }

    fn unsigned_extremum(&mut self, is_min: bool, lhs: AffineExpr, rhs: AffineExpr) {
        let both = [lhs, rhs];
        let value = if is_min { self.min(both.clone()) } else { self.max(both.clone()) };
        self.equals_if(&both, value);
        // No unsigned minimum exceeds an operand that is not negative.
        for limit in both.into_iter().filter(|_| is_min) {
            self.below_if(std::slice::from_ref(&limit), limit.clone() + 1);
        }
    }

    fn masked(&mut self, lhs: AffineExpr, rhs: AffineExpr) {
        for (value, mask) in [(&lhs, &rhs), (&rhs, &lhs)] {
            match mask.as_const() {
                Some(low @ 0..) if low < i64::MAX && (low + 1).count_ones() == 1 => {
                    return self.equals(value.modulo(low + 1));
                }
                Some(high @ ..0) if high > i64::MIN && (-high).count_ones() == 1 => {
                    return self.equals(value.floor_div(-high) * -high);
                }
                _ => {}
            }
        }
        for mask in [lhs, rhs] {
            self.below_if(std::slice::from_ref(&mask), mask.clone() + 1);
        }
    }

    /// The subject is `source` in another width, filled with its sign or with zeros, or cut short.
    pub fn is_resized(&mut self, source: Value, to: Type, is_signed: bool) {
        let Some(to) = integer_width(self.ir, to) else { return };
        if source.ty(self.ir) == Type::I1 {
            self.at_least((-i64::from(is_signed)).into());
            return self.at_most(i64::from(!is_signed).into());
        }
        let Some(from) = integer_width(self.ir, source.ty(self.ir)) else { return };
        let value = self.of(source);
        if to < from {
            self.wraps(value);
        } else if is_signed || to == from {
            self.equals(value);
        } else {
            self.equals_if(std::slice::from_ref(&value), value.clone());
            self.at_least(0.into());
            self.at_most((i64::MAX >> (63 - from)).into());
        }
    }
}

impl Condition {
    /// What a comparison of two scalars means, if they are integers that the analysis follows, or booleans of which
    /// the second is a constant.
    pub fn of_comparison(ir: &Ir, comparison: IntComparison, lhs: Value, rhs: Value) -> Option<Self> {
        match (comparison, rhs.constant(ir).and_then(|constant| constant.as_bool())) {
            (IntComparison::Eq, Some(wanted)) => Some(Self::Is(lhs, wanted)),
            (IntComparison::Ne, Some(unwanted)) => Some(Self::Is(lhs, !unwanted)),
            _ => Some(Self::compare(Quantity::of_integer(ir, lhs)?, comparison, rhs)),
        }
    }

    /// What a bitwise operation on two booleans means.
    pub fn of_logic(ir: &Ir, operation: IntOperation, lhs: Value, rhs: Value) -> Option<Self> {
        purlin_interfaces::require(lhs.ty(ir) == Type::I1)?;
        let both = vec![Self::Is(lhs, true), Self::Is(rhs, true)];
        let flipped = |value: Value, by: Value| Some(Self::Is(value, !by.constant(ir)?.as_bool()?));
        match operation {
            IntOperation::And => Some(Self::All(both)),
            IntOperation::Or => Some(Self::Any(both)),
            IntOperation::Xor => flipped(lhs, rhs).or_else(|| flipped(rhs, lhs)),
            _ => None,
        }
    }
}
