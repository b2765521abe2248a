//! Bounds on an integer.

use std::fmt;

use super::ApInt;
use crate::{Context, Type};

/// Inclusive bounds on an integer, read both as unsigned and as signed. The integer satisfies both.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct IntRange {
    /// The least unsigned value.
    pub umin: ApInt,
    /// The greatest unsigned value.
    pub umax: ApInt,
    /// The least signed value.
    pub smin: ApInt,
    /// The greatest signed value.
    pub smax: ApInt,
}

impl IntRange {
    /// Every value of `width` bits.
    pub fn full(width: u32) -> Self {
        Self {
            umin: ApInt::zero(width),
            umax: ApInt::all_ones(width),
            smin: ApInt::signed_min(width),
            smax: ApInt::signed_max(width),
        }
    }

    /// The width that ranges have for an integer or index type, or a vector or tensor of one. Very wide integers,
    /// whose arithmetic takes seconds, have no ranges.
    pub fn width_of(ctx: &Context, ty: Type) -> Option<u32> {
        let element = ty.element(ctx);
        element
            .bit_width(ctx)
            .filter(|&width| (1..=1 << 16).contains(&width) && !element.is_float(ctx) && !ty.is_memref(ctx))
    }

    /// One value.
    pub fn constant(value: ApInt) -> Self {
        Self { umin: value.clone(), umax: value.clone(), smin: value.clone(), smax: value }
    }

    /// The values from `min` to `max`, read as signed.
    pub fn signed(min: ApInt, max: ApInt) -> Self {
        let width = min.width();
        let same_sign = min.is_negative() == max.is_negative();
        let (umin, umax) =
            if same_sign { (min.umin(&max), min.umax(&max)) } else { (ApInt::zero(width), ApInt::all_ones(width)) };
        Self { umin, umax, smin: min, smax: max }
    }

    /// The values from `min` to `max`, read as unsigned.
    pub fn unsigned(min: ApInt, max: ApInt) -> Self {
        let width = min.width();
        let same_sign = min.is_negative() == max.is_negative();
        let (smin, smax) = if same_sign {
            (min.smin(&max), min.smax(&max))
        } else {
            (ApInt::signed_min(width), ApInt::signed_max(width))
        };
        Self { umin: min, umax: max, smin, smax }
    }

    /// [`IntRange::signed`] or [`IntRange::unsigned`].
    pub fn between(min: ApInt, max: ApInt, signed: bool) -> Self {
        if signed { Self::signed(min, max) } else { Self::unsigned(min, max) }
    }

    /// The indices from `min` to `max`.
    pub fn of_indices(min: i64, max: i64) -> Self {
        Self::signed(ApInt::new(64, min), ApInt::new(64, max))
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.umin.width()
    }

    /// The least and the greatest value, read as signed or as unsigned.
    pub fn bounds(&self, signed: bool) -> [&ApInt; 2] {
        if signed { [&self.smin, &self.smax] } else { [&self.umin, &self.umax] }
    }

    /// The only value, if there is just one.
    pub fn as_constant(&self) -> Option<&ApInt> {
        [self.bounds(false), self.bounds(true)].into_iter().find(|[min, max]| min == max).map(|[min, _]| min)
    }

    /// Whether no value has its top bit set.
    pub fn is_non_negative(&self) -> bool {
        !self.smin.is_negative()
    }

    /// Whether the value is within both pairs of bounds.
    pub fn contains(&self, value: &ApInt) -> bool {
        self.umin.ucmp(value).is_le()
            && value.ucmp(&self.umax).is_le()
            && self.smin.scmp(value).is_le()
            && value.scmp(&self.smax).is_le()
    }

    /// The least range that holds both.
    pub fn union(&self, other: &Self) -> Self {
        Self {
            umin: self.umin.umin(&other.umin),
            umax: self.umax.umax(&other.umax),
            smin: self.smin.smin(&other.smin),
            smax: self.smax.smax(&other.smax),
        }
    }

    /// The values that are in both.
    pub fn intersection(&self, other: &Self) -> Self {
        Self {
            umin: self.umin.umax(&other.umin),
            umax: self.umax.umin(&other.umax),
            smin: self.smin.smax(&other.smin),
            smax: self.smax.smin(&other.smax),
        }
    }

    /// The range after extending to `width` bits, with the sign or with zeros, or after truncating to them.
    pub fn cast(&self, width: u32, signed: bool) -> Self {
        match width.cmp(&self.width()) {
            std::cmp::Ordering::Less => self.truncate(width),
            std::cmp::Ordering::Equal => self.clone(),
            _ if signed => Self::signed(self.smin.sext_or_trunc(width), self.smax.sext_or_trunc(width)),
            _ => Self::unsigned(self.umin.zext_or_trunc(width), self.umax.zext_or_trunc(width)),
        }
    }

    /// A pair of bounds survives if the values between them do not wrap around.
    fn truncate(&self, width: u32) -> Self {
        let mut narrow = Self::full(width);
        if self.umin.lshr(width) == self.umax.lshr(width) {
            (narrow.umin, narrow.umax) = (self.umin.zext_or_trunc(width), self.umax.zext_or_trunc(width));
        }
        let (low, high) = (self.smin.ashr(width - 1), self.smax.ashr(width - 1));
        if low == high || (low.is_all_ones() && high.is_zero()) {
            (narrow.smin, narrow.smax) = (self.smin.zext_or_trunc(width), self.smax.zext_or_trunc(width));
        }
        narrow
    }
}

impl fmt::Display for IntRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (umin, umax) = (self.umin.to_unsigned_big(), self.umax.to_unsigned_big());
        write!(f, "unsigned [{umin}, {umax}], signed [{}, {}]", self.smin, self.smax)
    }
}
