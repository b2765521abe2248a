//! Float values and their arithmetic.
//!
//! Every format up to `f64` is a subset of `f64`, and those below it have under half its precision. So their
//! arithmetic is done natively in `f64` and rounded once more, which gives the correctly rounded result. `f80` and
//! `f128` go through `rustc_apfloat`.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;
use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};
use rustc_apfloat::{Float as _, FloatConvert, Round, Status};

use super::float_format::Specials;
use super::{ApInt, FloatFormat};

/// A float of any format. Equality and hashing are by bits; [`Float::compare`] is the numeric order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    format: FloatFormat,
    // Two halves keep the alignment, and so the size of a `Scalar`, small.
    low: u64,
    high: u64,
}

/// Which neighbour an inexact result becomes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rounding {
    /// The nearer one; the even one on a tie.
    NearestEven,
    /// The smaller one.
    Downward,
    /// The larger one.
    Upward,
    /// The one nearer to zero.
    TowardZero,
    /// The nearer one; the one farther from zero on a tie.
    NearestAway,
}

impl Rounding {
    fn soft(self) -> Round {
        match self {
            Rounding::NearestEven => Round::NearestTiesToEven,
            Rounding::Downward => Round::TowardNegative,
            Rounding::Upward => Round::TowardPositive,
            Rounding::TowardZero => Round::TowardZero,
            Rounding::NearestAway => Round::NearestTiesToAway,
        }
    }

    fn to_integral(self, value: f64) -> f64 {
        match self {
            Rounding::NearestEven => value.round_ties_even(),
            Rounding::Downward => value.floor(),
            Rounding::Upward => value.ceil(),
            Rounding::TowardZero => value.trunc(),
            Rounding::NearestAway => value.round(),
        }
    }
}

/// Evaluates one expression with the named floats as `f80` or `f128` soft floats, and another with them as `f64`s.
macro_rules! compute {
    ($format:expr, [$($name:ident = $value:expr),*], $soft:expr, $native:expr) => {
        match $format {
            FloatFormat::F80 => {
                $(let $name = X87DoubleExtended::from_bits($value.to_bits());)*
                Float::from_bits(FloatFormat::F80, $soft.value.to_bits())
            }
            FloatFormat::F128 => {
                $(let $name = Quad::from_bits($value.to_bits());)*
                Float::from_bits(FloatFormat::F128, $soft.value.to_bits())
            }
            format => {
                $(let $name = $value.to_f64();)*
                Float::from_f64(format, $native)
            }
        }
    };
}

/// Bits and conversions.
impl Float {
    /// The float stored as `bits`; bits beyond the format's width are dropped.
    #[inline]
    pub fn from_bits(format: FloatFormat, bits: u128) -> Self {
        let bits = bits & (u128::MAX >> (128 - format.width()));
        Self { format, low: bits as u64, high: (bits >> 64) as u64 }
    }

    /// The stored bits.
    #[inline]
    pub fn to_bits(self) -> u128 {
        u128::from(self.high) << 64 | u128::from(self.low)
    }

    /// The float stored in these little-endian bytes.
    #[inline]
    pub fn from_le_bytes(format: FloatFormat, bytes: &[u8]) -> Self {
        Self::from_bits(format, bytes.iter().take(16).rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)))
    }

    /// Appends `ceil(width / 8)` little-endian bytes.
    #[inline]
    pub fn write_le_bytes(self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.to_bits().to_le_bytes()[..self.format.width().div_ceil(8) as usize]);
    }

    /// The format.
    #[inline]
    pub fn format(self) -> FloatFormat {
        self.format
    }

    /// The float nearest to `value`.
    #[inline]
    pub fn from_f64(format: FloatFormat, value: f64) -> Self {
        match format {
            FloatFormat::F64 => Self::from_bits(format, value.to_bits().into()),
            FloatFormat::F32 => Self::from_bits(format, (value as f32).to_bits().into()),
            FloatFormat::F80 | FloatFormat::F128 => {
                Self::from_f64(FloatFormat::F64, value).convert(format, Rounding::NearestEven)
            }
            _ => Self::narrow(format, value, Rounding::NearestEven),
        }
    }

    /// The value as an `f64`: exact for every format but `f80` and `f128`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.format {
            FloatFormat::F64 => f64::from_bits(self.low),
            FloatFormat::F32 => f32::from_bits(self.low as u32).into(),
            FloatFormat::F80 | FloatFormat::F128 => {
                f64::from_bits(self.convert(FloatFormat::F64, Rounding::NearestEven).low)
            }
            _ => self.small_to_f64(),
        }
    }

    fn small_to_f64(self) -> f64 {
        let layout = self.format.layout();
        let magnitude = if self.is_nan() {
            let payload = if layout.specials == Specials::Ieee { self.low & layout.fraction_mask() as u64 } else { 0 };
            f64::from_bits(f64::NAN.to_bits() | payload << (52 - layout.fraction_bits))
        } else if self.is_infinite() {
            f64::INFINITY
        } else {
            let (significand, exponent) = self.significand_and_exponent();
            libm::scalbn(significand as f64, exponent)
        };
        if self.is_negative() { -magnitude } else { magnitude }
    }

    /// The magnitude of a finite value is `significand * 2^exponent`.
    pub(super) fn significand_and_exponent(self) -> (u128, i32) {
        let layout = self.format.layout();
        let fraction = self.to_bits() & layout.fraction_mask();
        let field = ((self.to_bits() & layout.exponent_mask()) >> layout.fraction_bits) as i32;
        let point = self.format.precision() - 1;
        let subnormal = field == 0 && layout.fraction_bits > 0;
        let (significand, field) = if subnormal { (fraction, 1) } else { (fraction | 1 << point, field) };
        (significand, field - layout.bias - point as i32)
    }

    /// Rounds to a format narrower than `f64`.
    fn narrow(format: FloatFormat, value: f64, rounding: Rounding) -> Self {
        let layout = format.layout();
        let (sign_mask, all_ones) = (layout.sign_mask(), layout.magnitude_mask());
        let sign = if value.is_sign_negative() { sign_mask } else { 0 };
        let (largest, beyond) = match layout.specials {
            Specials::Ieee => (layout.exponent_mask() - 1, sign | layout.exponent_mask()),
            Specials::NanIsAllOnes => (all_ones - 1, sign | all_ones),
            Specials::NanIsNegativeZero => (all_ones, sign_mask),
            Specials::None => (all_ones, sign | all_ones),
        };
        if value.is_nan() && layout.specials == Specials::Ieee {
            let payload = u128::from((value.to_bits() | 1 << 51) >> (52 - layout.fraction_bits));
            return Self::from_bits(format, beyond | payload & layout.fraction_mask());
        }
        if !value.is_finite() || (sign_mask == 0 && value < 0.0) {
            return Self::from_bits(format, beyond);
        }
        // Count in units of the last place. A carry out of the fraction lands in the exponent field, as it should.
        let lowest_field = i32::from(layout.fraction_bits > 0);
        let field = libm::ilogb(value).saturating_add(layout.bias).max(lowest_field);
        let scaled = libm::scalbn(value, layout.bias + layout.fraction_bits as i32 - field);
        let units = rounding.to_integral(scaled).abs() as u128;
        let magnitude = (((field as u128) << layout.fraction_bits) + units).saturating_sub(1 << layout.fraction_bits);
        let bits = if magnitude > largest {
            let away_from_zero = rounding.to_integral(0.75f64.copysign(value)) != 0.0;
            if away_from_zero { beyond } else { sign | largest }
        } else if magnitude == 0 && layout.specials == Specials::NanIsNegativeZero {
            0
        } else {
            sign | magnitude
        };
        Self::from_bits(format, bits)
    }

    /// Exact, since `f128` holds every value of every format.
    fn to_quad(self) -> Quad {
        match self.format {
            FloatFormat::F128 => Quad::from_bits(self.to_bits()),
            FloatFormat::F80 => X87DoubleExtended::from_bits(self.to_bits()).convert(&mut false).value,
            _ => Double::from_bits(self.to_f64().to_bits().into()).convert(&mut false).value,
        }
    }

    fn from_quad(format: FloatFormat, value: Quad, rounding: Rounding) -> Self {
        let round = rounding.soft();
        let bits = match format {
            FloatFormat::F128 => value.to_bits(),
            FloatFormat::F80 => FloatConvert::<X87DoubleExtended>::convert_r(value, round, &mut false).value.to_bits(),
            FloatFormat::F64 => FloatConvert::<Double>::convert_r(value, round, &mut false).value.to_bits(),
            _ => {
                // Rounding to odd first makes the second rounding act as the only one.
                let cut = FloatConvert::<Double>::convert_r(value, Round::TowardZero, &mut false);
                let odd = cut.value.to_bits() as u64 | u64::from(cut.status.contains(Status::INEXACT));
                return Self::narrow(format, f64::from_bits(odd), rounding);
            }
        };
        Self::from_bits(format, bits)
    }

    /// The value rounded to another format.
    pub fn convert(self, format: FloatFormat, rounding: Rounding) -> Self {
        if self.format == format {
            self
        } else if self.format.width() > 64 || format.width() > 64 {
            Self::from_quad(format, self.to_quad(), rounding)
        } else if rounding == Rounding::NearestEven || format == FloatFormat::F64 {
            Self::from_f64(format, self.to_f64())
        } else {
            Self::narrow(format, self.to_f64(), rounding)
        }
    }

    /// The same value in another format, if that format has it.
    pub fn convert_exactly(self, format: FloatFormat) -> Option<Self> {
        Some(self.convert(format, Rounding::NearestEven))
            .filter(|converted| converted.convert(self.format, Rounding::NearestEven) == self)
    }

    /// The float nearest to an integer, read as signed or unsigned.
    pub fn from_int(format: FloatFormat, value: &ApInt, signed: bool) -> Self {
        let negative = signed && value.is_negative();
        let magnitude = if negative { value.neg() } else { value.clone() };
        if let Some(exact) = magnitude.to_u64().filter(|magnitude| magnitude >> 53 == 0) {
            return Self::from_f64(format, if negative { -(exact as f64) } else { exact as f64 });
        }
        // Keep the top bits, the last one sticky, so that only one step rounds.
        let kept = if format == FloatFormat::F128 { 128 } else { Quad::PRECISION as u32 };
        let dropped = magnitude.active_bits().saturating_sub(kept);
        let top = magnitude.lshr(dropped).to_u128().unwrap_or_default();
        let quad = Quad::from_u128(top | u128::from(magnitude.trailing_zeros() < dropped)).value.scalbn(dropped as i32);
        Self::from_quad(format, if negative { -quad } else { quad }, Rounding::NearestEven)
    }

    /// The value rounded toward zero, if a signed or unsigned integer of `width` bits holds that.
    pub fn to_int(self, width: u32, signed: bool) -> Option<ApInt> {
        if !self.is_finite() {
            return None;
        }
        let (significand, exponent) = self.significand_and_exponent();
        let magnitude = match u32::try_from(exponent) {
            Ok(shift) => BigInt::from(significand) << shift,
            Err(_) => significand.unbounded_shr(exponent.unsigned_abs()).into(),
        };
        let exact = if self.is_negative() { -magnitude } else { magnitude };
        let wrapped = ApInt::from_big(width, &exact);
        let read_back = if signed { wrapped.to_signed_big() } else { wrapped.to_unsigned_big().into() };
        (read_back == exact).then_some(wrapped)
    }
}

/// Classification and comparison.
impl Float {
    /// The fraction without the leading one that `f80` stores.
    fn fraction(self) -> u128 {
        self.to_bits() & ((1 << (self.format.precision() - 1)) - 1)
    }

    fn has_special_exponent(self) -> bool {
        let layout = self.format.layout();
        layout.specials == Specials::Ieee && self.to_bits() & layout.exponent_mask() == layout.exponent_mask()
    }

    /// Whether this is not a number.
    pub fn is_nan(self) -> bool {
        let layout = self.format.layout();
        match layout.specials {
            Specials::Ieee if self.format == FloatFormat::F80 => X87DoubleExtended::from_bits(self.to_bits()).is_nan(),
            Specials::Ieee => self.has_special_exponent() && self.fraction() != 0,
            Specials::NanIsAllOnes => self.to_bits() & layout.magnitude_mask() == layout.magnitude_mask(),
            Specials::NanIsNegativeZero => self.to_bits() == layout.sign_mask(),
            Specials::None => false,
        }
    }

    /// Whether this is an infinity.
    pub fn is_infinite(self) -> bool {
        self.has_special_exponent() && !self.is_nan()
    }

    /// Whether this is neither an infinity nor a NaN.
    pub fn is_finite(self) -> bool {
        !self.has_special_exponent() && !self.is_nan()
    }

    /// Whether this is a zero of either sign.
    pub fn is_zero(self) -> bool {
        self.is_finite() && self.significand_and_exponent().0 == 0
    }

    /// Whether this is finite and neither zero nor subnormal.
    pub fn is_normal(self) -> bool {
        self.is_finite() && self.significand_and_exponent().0 >> (self.format.precision() - 1) != 0
    }

    /// Whether the sign bit is set.
    pub fn is_negative(self) -> bool {
        self.to_bits() & self.format.layout().sign_mask() != 0
    }

    /// The numeric order; `None` if either is a NaN.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        if self.format.width() > 64 {
            self.to_quad().partial_cmp(&other.to_quad())
        } else {
            self.to_f64().partial_cmp(&other.to_f64())
        }
    }
}

/// Arithmetic, rounded to nearest-even. Operands share one format.
impl Float {
    /// The remainder of truncated division, as C's `fmod`.
    pub fn fmod(self, other: Self) -> Self {
        compute!(self.format, [a = self, b = other], a.c_fmod(b), a % b).with_portable_nan(&[self, other])
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        if self.format.width() < 64 {
            let cut = self.to_quad().mul_add_r(factor.to_quad(), addend.to_quad(), Round::TowardZero);
            let odd = Quad::from_bits(cut.value.to_bits() | u128::from(cut.status.contains(Status::INEXACT)));
            return Self::from_quad(self.format, odd, Rounding::NearestEven);
        }
        compute!(self.format, [a = self, b = factor, c = addend], a.mul_add(b, c), libm::fma(a, b, c))
            .with_portable_nan(&[self, factor, addend])
    }

    /// The value rounded to a whole number.
    pub fn round_to_integral(self, rounding: Rounding) -> Self {
        compute!(self.format, [a = self], a.round_to_integral(rounding.soft()), rounding.to_integral(a))
    }

    /// Hosts disagree on the sign of a NaN that an operation makes, so make it positive; an operand's NaN is kept.
    pub fn with_portable_nan(self, operands: &[Self]) -> Self {
        if self.is_nan() && !operands.iter().any(|operand| operand.is_nan()) { self.abs() } else { self }
    }

    /// The absolute value.
    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }
    }

    /// This magnitude with the sign of `other`.
    pub fn copy_sign(self, other: Self) -> Self {
        if self.is_negative() == other.is_negative() { self } else { -self }
    }

    /// The one on the `side` of the other, with `-0 < +0`. If one is a NaN, that one when `propagate_nan`.
    fn extremum(self, other: Self, side: Ordering, propagate_nan: bool) -> Self {
        let keep_self = match self.compare(other) {
            Some(order) => order.then(other.is_negative().cmp(&self.is_negative())) != side.reverse(),
            None => self.is_nan() == propagate_nan,
        };
        if keep_self { self } else { other }
    }

    /// The smaller; a NaN if either is.
    pub fn minimum(self, other: Self) -> Self {
        self.extremum(other, Ordering::Less, true)
    }

    /// The larger; a NaN if either is.
    pub fn maximum(self, other: Self) -> Self {
        self.extremum(other, Ordering::Greater, true)
    }

    /// The smaller, ignoring a NaN.
    pub fn min_num(self, other: Self) -> Self {
        self.extremum(other, Ordering::Less, false)
    }

    /// The larger, ignoring a NaN.
    pub fn max_num(self, other: Self) -> Self {
        self.extremum(other, Ordering::Greater, false)
    }
}

macro_rules! binary_operators {
    ($($operator:ident $method:ident $symbol:tt,)*) => {$(
        impl std::ops::$operator for Float {
            type Output = Float;

            fn $method(self, other: Float) -> Float {
                compute!(self.format, [a = self, b = other], (a $symbol b), a $symbol b).with_portable_nan(&[self, other])
            }
        }
    )*};
}

binary_operators! { Add add +, Sub sub -, Mul mul *, Div div /, }

impl std::ops::Neg for Float {
    type Output = Float;

    fn neg(self) -> Float {
        let layout = self.format.layout();
        let has_no_twin = layout.specials == Specials::NanIsNegativeZero && (self.is_zero() || self.is_nan());
        if has_no_twin { self } else { Self::from_bits(self.format, self.to_bits() ^ layout.sign_mask()) }
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : {}", self.format.name())
    }
}
