//! The binary integer operations and comparisons that dialects share, on values and on ranges.

use super::{ApInt, IntRange};

/// A binary operation on integers of one width. `S` and `U` say how the operands are read.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum IntOperation {
    Add,
    Sub,
    Mul,
    DivS,
    DivU,
    CeilDivS,
    CeilDivU,
    FloorDivS,
    RemS,
    RemU,
    MinS,
    MinU,
    MaxS,
    MaxU,
    And,
    Or,
    Xor,
    Shl,
    ShrS,
    ShrU,
}

/// The overflows that an operation promises not to have.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct NoWrap {
    /// The signed result is exact.
    pub signed: bool,
    /// The unsigned result is exact.
    pub unsigned: bool,
}

impl IntOperation {
    /// The wrapped result; `None` where it is undefined or poison.
    pub fn apply(self, a: &ApInt, b: &ApInt) -> Option<ApInt> {
        Some(match self {
            Self::Add => a.add(b),
            Self::Sub => a.sub(b),
            Self::Mul => a.mul(b),
            Self::DivS => a.sdiv(b)?,
            Self::DivU => a.udiv(b)?,
            Self::CeilDivS => a.sdiv_ceil(b)?,
            Self::CeilDivU => a.udiv_ceil(b)?,
            Self::FloorDivS => a.sdiv_floor(b)?,
            Self::RemS => a.srem(b)?,
            Self::RemU => a.urem(b)?,
            Self::MinS => a.smin(b),
            Self::MinU => a.umin(b),
            Self::MaxS => a.smax(b),
            Self::MaxU => a.umax(b),
            Self::And => a.and(b),
            Self::Or => a.or(b),
            Self::Xor => a.xor(b),
            Self::Shl => a.shl(b.shift_amount()?),
            Self::ShrS => a.ashr(b.shift_amount()?),
            Self::ShrU => a.lshr(b.shift_amount()?),
        })
    }

    /// The result if it is exact. If not, and it is promised to be, the nearest value that is.
    fn apply_exactly(self, a: &ApInt, b: &ApInt, signed: bool, promised: bool) -> Option<ApInt> {
        let (exact, is_too_low) = match (self, signed) {
            (Self::Add, true) => (a.checked_sadd(b), a.is_negative()),
            (Self::Sub, true) => (a.checked_ssub(b), a.is_negative()),
            (Self::Mul, true) => (a.checked_smul(b), a.is_negative() != b.is_negative()),
            (_, true) => (a.checked_sshl(b), a.is_negative()),
            (Self::Add, false) => (a.checked_uadd(b), false),
            (Self::Sub, false) => (a.checked_usub(b), true),
            (Self::Mul, false) => (a.checked_umul(b), false),
            (_, false) => (a.checked_ushl(b), false),
        };
        let nearest = || match self {
            Self::Shl if a.is_zero() => a.clone(),
            _ => IntRange::full(a.width()).bounds(signed)[usize::from(!is_too_low)].clone(),
        };
        exact.or_else(|| promised.then(nearest))
    }

    /// A range that holds every defined result for operands in these ranges.
    pub fn range(self, a: &IntRange, b: &IntRange, no_wrap: NoWrap) -> IntRange {
        let apply = |a: &ApInt, b: &ApInt| self.apply(a, b);
        let excludes_zero = b.smin.is_positive() || b.smax.is_negative();
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl => {
                let exact = |signed, promised| {
                    let right = b.bounds(signed && self != Self::Shl);
                    over_corners(a.bounds(signed), right, signed, |a, b| self.apply_exactly(a, b, signed, promised))
                };
                exact(false, no_wrap.unsigned).intersection(&exact(true, no_wrap.signed))
            }
            Self::DivU | Self::CeilDivU if b.umin.is_zero() => {
                IntRange::unsigned(a.umin.udiv(&b.umax).unwrap_or_else(|| b.umin.clone()), a.umax.clone())
            }
            Self::DivU | Self::CeilDivU | Self::MinU | Self::MaxU | Self::ShrU => {
                over_corners(a.bounds(false), b.bounds(false), false, apply)
            }
            Self::DivS | Self::CeilDivS | Self::FloorDivS | Self::RemS if !excludes_zero => IntRange::full(a.width()),
            Self::DivS | Self::CeilDivS | Self::FloorDivS | Self::MinS | Self::MaxS => {
                over_corners(a.bounds(true), b.bounds(true), true, apply)
            }
            Self::ShrS => over_corners(a.bounds(true), b.bounds(false), true, apply),
            Self::RemS => remainder_in_one_period(a, b, true).unwrap_or_else(|| signed_remainder(a, b)),
            Self::RemU => remainder_in_one_period(a, b, false).unwrap_or_else(|| {
                IntRange::unsigned(ApInt::zero(a.width()), b.umax.sub(&ApInt::one(a.width())).umin(&a.umax))
            }),
            Self::And | Self::Or => {
                let fill = |range: &IntRange| {
                    [range.umin.and(&varying_bits(range).not()), range.umax.or(&varying_bits(range))]
                };
                over_corners(fill(a).each_ref(), fill(b).each_ref(), false, apply)
            }
            Self::Xor => {
                let (sample, varying) = (a.umin.xor(&b.umin), varying_bits(a).or(&varying_bits(b)));
                IntRange::unsigned(sample.and(&varying.not()), sample.or(&varying))
            }
        }
    }
}

/// The range of a function that is monotonic in each operand; the full range if it is undefined at a corner.
fn over_corners(
    a: [&ApInt; 2],
    b: [&ApInt; 2],
    signed: bool,
    apply: impl Fn(&ApInt, &ApInt) -> Option<ApInt>,
) -> IntRange {
    let extremes = || {
        let first = apply(a[0], b[0])?;
        [(0, 1), (1, 0), (1, 1)].into_iter().try_fold((first.clone(), first), |(min, max), (left, right)| {
            let corner = apply(a[left], b[right])?;
            Some(if signed { (min.smin(&corner), max.smax(&corner)) } else { (min.umin(&corner), max.umax(&corner)) })
        })
    };
    extremes().map_or_else(|| IntRange::full(a[0].width()), |(min, max)| IntRange::between(min, max, signed))
}

/// The low bits that are not the same in all values.
fn varying_bits(range: &IntRange) -> ApInt {
    ApInt::all_ones(range.width()).lshr(range.umin.xor(&range.umax).leading_zeros())
}

/// The remainders by one divisor of dividends that all have the same quotient.
fn remainder_in_one_period(a: &IntRange, b: &IntRange, signed: bool) -> Option<IntRange> {
    let (divisor, [min, max]) = (b.as_constant()?, a.bounds(signed));
    let (divide, remainder) =
        if signed { (IntOperation::DivS, IntOperation::RemS) } else { (IntOperation::DivU, IntOperation::RemU) };
    if divide.apply(min, divisor)? != divide.apply(max, divisor)? {
        return None;
    }
    Some(IntRange::between(remainder.apply(min, divisor)?, remainder.apply(max, divisor)?, signed))
}

/// A remainder has the sign of its dividend and is smaller than its divisor.
fn signed_remainder(a: &IntRange, b: &IntRange) -> IntRange {
    let zero = ApInt::zero(a.width());
    let largest = b.smin.abs().umax(&b.smax.abs()).sub(&ApInt::one(a.width()));
    let min = if a.smin.is_negative() { largest.neg() } else { zero.clone() };
    IntRange::signed(min, if a.smax.is_positive() { largest } else { zero })
}

/// A comparison of integers of one width.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum IntComparison {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl IntComparison {
    /// Every comparison, in the order that the `arith` and `index` dialects number them.
    pub const ALL: [Self; 10] =
        [Self::Eq, Self::Ne, Self::Slt, Self::Sle, Self::Sgt, Self::Sge, Self::Ult, Self::Ule, Self::Ugt, Self::Uge];

    /// Whether this orders its operands as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// The comparison that holds exactly when this one does not.
    pub fn negated(self) -> Self {
        use IntComparison::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The comparison that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntComparison::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// The same comparison with its operands read as unsigned.
    pub fn to_unsigned(self) -> Self {
        if self.is_signed() { Self::ALL[self as usize + 4] } else { self }
    }

    /// Whether it holds for equal operands.
    pub fn is_reflexive(self) -> bool {
        matches!(self, Self::Eq | Self::Sle | Self::Sge | Self::Ule | Self::Uge)
    }

    /// Whether it holds.
    pub fn holds(self, a: &ApInt, b: &ApInt) -> bool {
        match if self.is_signed() { a.scmp(b) } else { a.ucmp(b) } {
            std::cmp::Ordering::Less => matches!(self.to_unsigned(), Self::Ne | Self::Ult | Self::Ule),
            std::cmp::Ordering::Equal => self.is_reflexive(),
            std::cmp::Ordering::Greater => matches!(self.to_unsigned(), Self::Ne | Self::Ugt | Self::Uge),
        }
    }

    fn always_holds(self, a: &IntRange, b: &IntRange) -> bool {
        let signed = self.is_signed();
        match self.to_unsigned() {
            Self::Eq => a.as_constant().is_some() && a.as_constant() == b.as_constant(),
            Self::Ne => [Self::Slt, Self::Sgt, Self::Ult, Self::Ugt].iter().any(|strict| strict.always_holds(a, b)),
            Self::Ult | Self::Ule => self.holds(a.bounds(signed)[1], b.bounds(signed)[0]),
            _ => self.swapped().always_holds(b, a),
        }
    }

    /// The answer, if it is the same for all operands in these ranges.
    pub fn decide(self, a: &IntRange, b: &IntRange) -> Option<bool> {
        if self.always_holds(a, b) { Some(true) } else { self.negated().always_holds(a, b).then_some(false) }
    }
}

/// How many of `lower`, `lower + step`, ... are below `upper`, exactly at any width.
///
/// `None` if that depends on an unknown step, or needs more than 64 bits. A step that is not positive is undefined
/// behaviour, and counts as no trip.
pub fn count_trips(lower: &ApInt, upper: &ApInt, step: Option<&ApInt>, signed: bool) -> Option<u64> {
    let is_empty = if signed { upper.scmp(lower) } else { upper.ucmp(lower) }.is_le();
    if is_empty || step.is_some_and(|step| step.is_zero() || (signed && step.is_negative())) {
        return Some(0);
    }
    // The distance may not fit as a signed number, but always does as an unsigned one.
    upper.sub(lower).udiv_ceil(step?)?.to_u64()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::IntOperation::*;
    use super::*;

    const WIDTH: u32 = 5;
    const OPERATIONS: [IntOperation; 20] = [
        Add, Sub, Mul, DivS, DivU, CeilDivS, CeilDivU, FloorDivS, RemS, RemU, MinS, MinU, MaxS, MaxU, And, Or, Xor,
        Shl, ShrS, ShrU,
    ];

    fn ranges() -> impl Strategy<Value = IntRange> {
        (0..32i64, 0..8i64, any::<bool>()).prop_map(|(start, length, signed)| {
            let (a, b) = (ApInt::new(WIDTH, start), ApInt::new(WIDTH, start + length));
            if signed { IntRange::signed(a.smin(&b), a.smax(&b)) } else { IntRange::unsigned(a.umin(&b), a.umax(&b)) }
        })
    }

    fn members(range: &IntRange) -> impl Iterator<Item = ApInt> {
        (0..1 << WIDTH).map(|value| ApInt::new(WIDTH, value)).filter(|value| range.contains(value))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, ..ProptestConfig::default() })]

        #[test]
        fn ranges_hold_every_result(a in ranges(), b in ranges()) {
            let results = OPERATIONS.map(|operation| operation.range(&a, &b, NoWrap::default()));
            let answers = IntComparison::ALL.map(|comparison| comparison.decide(&a, &b));
            for x in members(&a) {
                prop_assert!(a.cast(3, true).contains(&x.sext_or_trunc(3)));
                for y in members(&b) {
                    for (operation, range) in OPERATIONS.iter().zip(&results) {
                        prop_assert!(operation.apply(&x, &y).is_none_or(|result| range.contains(&result)), "{operation:?}");
                    }
                    for (comparison, answer) in IntComparison::ALL.iter().zip(answers) {
                        prop_assert_ne!(answer, Some(!comparison.holds(&x, &y)));
                    }
                }
            }
        }
    }
}
