//! Integers that are machine words until they overflow.

use std::cmp::Ordering;
use std::{fmt, ops};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

/// An integer of any size.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

/// A value that fits an `i64` is always `Small`, so the derived equality is right.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    Big(Box<BigInt>),
}

impl Int {
    /// Zero.
    pub const ZERO: Self = Self(Repr::Small(0));
    /// One.
    pub const ONE: Self = Self(Repr::Small(1));

    /// The value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        if let Repr::Small(value) = self.0 { Some(value) } else { None }
    }

    /// The value, if it fits in 128 bits.
    pub fn to_i128(&self) -> Option<i128> {
        match &self.0 {
            Repr::Small(value) => Some((*value).into()),
            Repr::Big(value) => value.to_i128(),
        }
    }

    /// Whether this is 0.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// Whether this is 1 or -1.
    #[inline]
    pub fn is_unit(&self) -> bool {
        matches!(self.0, Repr::Small(1 | -1))
    }

    /// Whether this is below 0.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(value) => *value < 0,
            Repr::Big(value) => value.is_negative(),
        }
    }

    /// The magnitude.
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The quotient rounded down. Panics if `divisor` is zero.
    pub fn floor_div(&self, divisor: &Self) -> Self {
        self.apply(divisor, |a, b| a.checked_div(b).map(|_| Integer::div_floor(&a, &b)), |a, b| a.div_floor(&b))
    }

    /// The quotient rounded up. Panics if `divisor` is zero.
    pub fn ceil_div(&self, divisor: &Self) -> Self {
        -&(-self).floor_div(divisor)
    }

    /// The greatest common divisor, which is not negative.
    pub fn gcd(&self, other: &Self) -> Self {
        self.apply(other, |a, b| a.unsigned_abs().gcd(&b.unsigned_abs()).try_into().ok(), |a, b| a.gcd(&b))
    }

    /// The machine words that the value takes, as a measure of the cost of arithmetic on it.
    pub(crate) fn words(&self) -> usize {
        match &self.0 {
            Repr::Small(_) => 1,
            Repr::Big(value) => 8 + value.bits() as usize / 8,
        }
    }

    #[inline]
    fn apply(&self, other: &Self, small: impl Fn(i64, i64) -> Option<i64>, big: fn(BigInt, BigInt) -> BigInt) -> Self {
        match self.to_i64().zip(other.to_i64()).and_then(|(a, b)| small(a, b)) {
            Some(value) => value.into(),
            None => self.apply_big(other, big),
        }
    }

    #[cold]
    fn apply_big(&self, other: &Self, big: fn(BigInt, BigInt) -> BigInt) -> Self {
        let value = big(self.to_big(), other.to_big());
        Self(value.to_i64().map_or_else(|| Repr::Big(Box::new(value)), Repr::Small))
    }

    fn to_big(&self) -> BigInt {
        match &self.0 {
            Repr::Small(value) => (*value).into(),
            Repr::Big(value) => (**value).clone(),
        }
    }
}

impl From<i64> for Int {
    #[inline]
    fn from(value: i64) -> Self {
        Self(Repr::Small(value))
    }
}

impl Default for Int {
    fn default() -> Self {
        Self::ZERO
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $checked:ident),*) => {$(
        impl ops::$name for &Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: Self) -> Int {
                self.apply(other, i64::$checked, ops::$name::$method)
            }
        }
    )*};
}
operators!(Add add checked_add, Sub sub checked_sub, Mul mul checked_mul);

impl ops::Neg for &Int {
    type Output = Int;
    #[inline]
    fn neg(self) -> Int {
        &Int::ZERO - self
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(a), Repr::Small(b)) => a.cmp(b),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_big().fmt(f)
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
