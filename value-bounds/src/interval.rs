//! Closed intervals whose ends may be missing. An end that would overflow goes missing.

use std::ops::{Add, Mul};

use purlin_ir::affine::{ceil_div, floor_div};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Interval {
    pub low: Option<i64>,
    pub high: Option<i64>,
}

fn both(a: Option<i64>, b: Option<i64>, combine: impl FnOnce(i64, i64) -> Option<i64>) -> Option<i64> {
    combine(a?, b?)
}

impl Interval {
    pub const ALL: Self = Self { low: None, high: None };

    pub fn point(value: impl Into<Option<i64>>) -> Self {
        let value = value.into();
        Self { low: value, high: value }
    }

    /// The `x` for which `factor * x + rest` is not negative.
    pub fn solutions(factor: i64, rest: i64) -> Self {
        let limit = |round: fn(i64, i64) -> Option<i64>| round(rest.checked_neg()?, factor);
        if factor > 0 { Self { low: limit(ceil_div), high: None } } else { Self { low: None, high: limit(floor_div) } }
    }

    /// The closest member, unless there is none.
    pub fn nearest_to(self, value: i64) -> Option<i64> {
        let (low, high) = (self.low.unwrap_or(i64::MIN), self.high.unwrap_or(i64::MAX));
        (low <= high).then(|| value.clamp(low, high))
    }

    pub fn is_bounded(self) -> bool {
        self.low.is_some() && self.high.is_some()
    }

    pub fn as_point(self) -> Option<i64> {
        self.low.filter(|_| self.low == self.high)
    }

    pub fn meet(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.into_iter().chain(other.high).min() }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: both(self.high, other.high, |a, b| Some(a.max(b))) }
    }

    fn scaled(self, factor: i64) -> Self {
        let [low, high] = [self.low, self.high].map(|end| if factor == 0 { Some(0) } else { end?.checked_mul(factor) });
        if factor < 0 { Self { low: high, high: low } } else { Self { low, high } }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: both(self.low, other.low, i64::checked_add), high: both(self.high, other.high, i64::checked_add) }
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        match (self, other) {
            (any, Self { low: Some(low), high: Some(high) }) | (Self { low: Some(low), high: Some(high) }, any) => {
                any.scaled(low).hull(any.scaled(high))
            }
            (Self { low: Some(a @ 0..), .. }, Self { low: Some(b @ 0..), .. }) => {
                Self { low: a.checked_mul(b), high: None }
            }
            _ => Self::ALL,
        }
    }
}
