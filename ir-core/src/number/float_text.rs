//! Floats as MLIR spells them: six digits where those read back exactly, all that the format needs otherwise, and the
//! bits in hexadecimal for what has no spelling with a decimal point.

use std::fmt::{self, Write};

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_apfloat::Float as _;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use super::{Float, FloatFormat};

/// The significant digits of the short spelling.
const SHORT_DIGITS: u32 = 6;
/// The most zeros that pad a number before it is spelled with an exponent.
const MAX_PADDING: i32 = 3;

/// The magnitude `digits * 10^exponent`, with no trailing zero in `digits`.
#[derive(Clone, Copy)]
struct Decimal {
    digits: u128,
    exponent: i32,
}

impl Decimal {
    /// `significand * 2^exponent` to `precision` digits.
    ///
    /// To match MLIR digit for digit, the exact expansion is first cut to a length estimated from its bit count, and
    /// only what is left is rounded.
    fn new(significand: u128, exponent: i32, precision: u32) -> Self {
        if significand == 0 {
            return Decimal { digits: 0, exponent: 0 };
        }
        let odd = significand >> significand.trailing_zeros();
        let exponent = exponent + significand.trailing_zeros() as i32;
        let (base, power) = (if exponent < 0 { 5u8 } else { 2 }, exponent.unsigned_abs());
        // 196/59 is just above log2(10).
        let surplus_digits = |bits: u32| bits.saturating_sub((precision * 196).div_ceil(59)) * 59 / 196;
        let (digits, cut) = match u128::from(base).checked_pow(power).and_then(|scale| scale.checked_mul(odd)) {
            Some(exact) => {
                let cut = surplus_digits(128 - exact.leading_zeros());
                (exact / 10u128.pow(cut), cut)
            }
            None => {
                let exact = BigUint::from(base).pow(power) * odd;
                let cut = surplus_digits(exact.bits() as u32);
                ((exact / BigUint::from(10u8).pow(cut)).to_u128().expect("at most 38 digits are left"), cut)
            }
        };
        Decimal { digits, exponent: exponent.min(0) + cut as i32 }.rounded(precision)
    }

    fn rounded(mut self, precision: u32) -> Self {
        let excess = (self.digits.ilog10() + 1).saturating_sub(precision);
        if excess > 0 {
            let unit = 10u128.pow(excess);
            self = Decimal { digits: (self.digits + unit / 2) / unit, exponent: self.exponent + excess as i32 };
        }
        while self.digits.is_multiple_of(10) {
            self = Decimal { digits: self.digits / 10, exponent: self.exponent + 1 };
        }
        self
    }

    /// Writes `d.dddddde+dd`.
    fn write_short(self, out: &mut String) {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.digits as u32);
        let exponent = self.exponent + digits.len() as i32 - 1;
        out.extend([&digits[..1], ".", &digits[1..], &"000000"[digits.len() - 1..]]);
        out.push_str(if exponent < 0 { "e-" } else { "e+" });
        if exponent.abs() < 10 {
            out.push('0');
        }
        out.push_str(itoa::Buffer::new().format(exponent.abs()));
    }

    /// Writes all digits and returns true, unless that spelling would have no decimal point.
    fn write_long(self, precision: u32, out: &mut String) -> bool {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.digits);
        let before_point = digits.len() as i32 + self.exponent;
        if (0..=MAX_PADDING).contains(&self.exponent) && before_point <= precision as i32 {
            return false;
        }
        if self.exponent >= 0 || before_point <= -MAX_PADDING {
            let rest = if digits.len() == 1 { "0" } else { &digits[1..] };
            out.extend([&digits[..1], ".", rest, if before_point > 0 { "E+" } else { "E" }]);
            out.push_str(itoa::Buffer::new().format(before_point - 1));
        } else if before_point > 0 {
            let (whole, fraction) = digits.split_at(before_point as usize);
            out.extend([whole, ".", fraction]);
        } else {
            out.extend(["0.", &"00"[..-before_point as usize], digits]);
        }
        true
    }
}

impl Float {
    /// Reads a decimal literal as MLIR does: to the nearest `f64`, and from there to the format.
    pub fn parse_decimal(format: FloatFormat, text: &str) -> Option<Self> {
        text.parse().ok().map(|value| Self::from_f64(format, value))
    }

    /// Whether this is the value of its format that is nearest to the decimal `text`.
    fn is_nearest_to(self, text: &str) -> bool {
        let bits = match self.format() {
            FloatFormat::F32 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
            FloatFormat::F80 => text.parse::<X87DoubleExtended>().ok().map(|value| value.to_bits()),
            FloatFormat::F128 => text.parse::<Quad>().ok().map(|value| value.to_bits()),
            format => Self::parse_decimal(format, text).map(Self::to_bits),
        };
        bits == Some(self.to_bits())
    }

    /// Appends MLIR's spelling. Returns whether that is hexadecimal, which reads back as a float only with its type.
    pub(crate) fn write_literal(self, out: &mut String) -> bool {
        let start = out.len();
        if self.is_finite() {
            let (significand, exponent) = self.significand_and_exponent();
            if self.is_negative() {
                out.push('-');
            }
            let after_sign = out.len();
            Decimal::new(significand, exponent, SHORT_DIGITS).write_short(out);
            if self.is_nearest_to(&out[start..]) {
                return false;
            }
            out.truncate(after_sign);
            let precision = 2 + self.format().precision() * 59 / 196;
            if Decimal::new(significand, exponent, precision).write_long(precision, out) {
                return false;
            }
            out.truncate(start);
        }
        // Writing to a string cannot fail.
        let _ = write!(out, "0x{:X}", self.to_bits());
        true
    }
}

/// Shows MLIR's spelling.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_literal(&mut text);
        f.write_str(&text)
    }
}
