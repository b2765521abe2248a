//! Two's-complement integers of a fixed bit width.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

/// An integer of a fixed bit width, with no sign of its own: each operation says how it reads the bits.
///
/// Widths up to 64 need no allocation. Both operands of a binary operation must have the same width. Operations that
/// can be undefined (division by zero, signed division overflow, too long a shift) return `None` there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ApInt(Bits);

/// The unsigned value and the width. The value is always below `2^width`, and `Small` exactly when the width is at most
/// 64. With the width beside the tag, the whole takes two words.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Bits {
    Small(u64, u32),
    Big(Box<BigUint>, u32),
}

const fn low_mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

const fn sign_extend(bits: u64, width: u32) -> i64 {
    if width == 0 { 0 } else { ((bits << (64 - width)) as i64) >> (64 - width) }
}

/// Evaluates an expression exactly on the operands' signed values, and gives it wrapped, with "did it overflow".
macro_rules! signed_exact {
    ($lhs:expr, $rhs:expr, |$a:ident, $b:ident| $exact:expr) => {{
        let width = $lhs.same_width($rhs);
        if let (Bits::Small(a, _), Bits::Small(b, _)) = (&$lhs.0, &$rhs.0) {
            let ($a, $b) = (&i128::from(sign_extend(*a, width)), &i128::from(sign_extend(*b, width)));
            let exact: i128 = $exact;
            (ApInt::from_u64(width, exact as u64), i128::from(sign_extend(exact as u64, width)) != exact)
        } else {
            let ($a, $b) = (&$lhs.to_signed_big(), &$rhs.to_signed_big());
            let exact: BigInt = $exact;
            let wrapped = ApInt::from_big(width, &exact);
            let overflowed = wrapped.to_signed_big() != exact;
            (wrapped, overflowed)
        }
    }};
}

/// The same on the operands' unsigned values. The expression must not be negative.
macro_rules! unsigned_exact {
    ($lhs:expr, $rhs:expr, |$a:ident, $b:ident| $exact:expr) => {{
        let width = $lhs.same_width($rhs);
        if let (Bits::Small(a, _), Bits::Small(b, _)) = (&$lhs.0, &$rhs.0) {
            let ($a, $b) = (&u128::from(*a), &u128::from(*b));
            let exact: u128 = $exact;
            (ApInt::from_u64(width, exact as u64), exact >> width != 0)
        } else {
            let ($a, $b) = (&$lhs.to_unsigned_big(), &$rhs.to_unsigned_big());
            let exact: BigUint = $exact;
            let overflowed = exact.bits() > u64::from(width);
            (ApInt::from_magnitude(width, exact), overflowed)
        }
    }};
}

fn unless_overflowed((value, overflowed): (ApInt, bool)) -> Option<ApInt> {
    (!overflowed).then_some(value)
}

/// Construction and conversion.
impl ApInt {
    /// `value`, sign-extended or wrapped to `width` bits.
    #[inline]
    pub fn new(width: u32, value: i64) -> Self {
        if width <= 64 { Self::from_u64(width, value as u64) } else { Self::from_big(width, &value.into()) }
    }

    /// `value`, zero-extended or wrapped to `width` bits.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Self {
        Self(if width <= 64 {
            Bits::Small(value & low_mask(width), width)
        } else {
            Bits::Big(Box::new(value.into()), width)
        })
    }

    /// `value`, zero-extended or wrapped to `width` bits.
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::from_u64(width, value as u64) } else { Self::from_magnitude(width, value.into()) }
    }

    /// A one-bit integer.
    pub fn from_bool(value: bool) -> Self {
        Self::from_u64(1, value.into())
    }

    /// `value`, wrapped to `width` bits.
    pub fn from_big(width: u32, value: &BigInt) -> Self {
        let magnitude = Self::from_magnitude(width, value.magnitude().clone());
        if value.sign() == Sign::Minus { magnitude.neg() } else { magnitude }
    }

    fn from_magnitude(width: u32, mut value: BigUint) -> Self {
        if width <= 64 {
            return Self::from_u64(width, value.iter_u64_digits().next().unwrap_or(0));
        }
        if value.bits() > u64::from(width) {
            value &= (BigUint::one() << width) - 1u8;
        }
        Self(Bits::Big(Box::new(value), width))
    }

    /// Reads little-endian bytes as an unsigned number, wrapped to `width` bits.
    #[inline]
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if width <= 64 {
            Self::from_u64(width, bytes.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        } else {
            Self::from_magnitude(width, BigUint::from_bytes_le(bytes))
        }
    }

    /// Appends `ceil(width / 8)` little-endian bytes.
    #[inline]
    pub fn write_le_bytes(&self, out: &mut Vec<u8>) {
        let length = self.width().div_ceil(8) as usize;
        match &self.0 {
            Bits::Small(bits, _) => out.extend_from_slice(&bits.to_le_bytes()[..length]),
            Bits::Big(bits, _) => {
                let end = out.len() + length;
                out.extend(bits.to_bytes_le());
                out.resize(end, 0);
            }
        }
    }

    /// Zero.
    pub fn zero(width: u32) -> Self {
        Self::from_u64(width, 0)
    }

    /// One.
    pub fn one(width: u32) -> Self {
        Self::from_u64(width, 1)
    }

    /// Minus one, which is also the largest unsigned value.
    pub fn all_ones(width: u32) -> Self {
        Self::new(width, -1)
    }

    /// The smallest signed value.
    pub fn signed_min(width: u32) -> Self {
        Self::one(width).shl(width.saturating_sub(1))
    }

    /// The largest signed value.
    pub fn signed_max(width: u32) -> Self {
        Self::all_ones(width).lshr(1)
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        let (Bits::Small(_, width) | Bits::Big(_, width)) = self.0;
        width
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            Bits::Small(bits, _) => Some(sign_extend(*bits, self.width())),
            Bits::Big(..) => self.to_signed_big().to_i64(),
        }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Bits::Small(bits, _) => Some(*bits),
            Bits::Big(bits, _) => bits.to_u64(),
        }
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        match &self.0 {
            Bits::Small(bits, _) => Some((*bits).into()),
            Bits::Big(bits, _) => bits.to_u128(),
        }
    }

    /// The signed value.
    pub fn to_signed_big(&self) -> BigInt {
        let unsigned = BigInt::from(self.to_unsigned_big());
        if self.is_negative() { unsigned - (BigInt::one() << self.width()) } else { unsigned }
    }

    /// The unsigned value.
    pub fn to_unsigned_big(&self) -> BigUint {
        match &self.0 {
            Bits::Small(bits, _) => (*bits).into(),
            Bits::Big(bits, _) => (**bits).clone(),
        }
    }

    /// Zero-extends or truncates.
    pub fn zext_or_trunc(&self, width: u32) -> Self {
        match &self.0 {
            Bits::Small(bits, _) => Self::from_u64(width, *bits),
            Bits::Big(bits, _) => Self::from_magnitude(width, (**bits).clone()),
        }
    }

    /// Sign-extends or truncates.
    pub fn sext_or_trunc(&self, width: u32) -> Self {
        match &self.0 {
            Bits::Small(bits, _) => Self::new(width, sign_extend(*bits, self.width())),
            Bits::Big(..) => Self::from_big(width, &self.to_signed_big()),
        }
    }

    /// Appends the value in decimal, read as signed or unsigned.
    pub fn write_decimal(&self, signed: bool, out: &mut String) {
        match (&self.0, signed) {
            (Bits::Small(bits, _), true) => out.push_str(itoa::Buffer::new().format(sign_extend(*bits, self.width()))),
            (Bits::Small(bits, _), false) => out.push_str(itoa::Buffer::new().format(*bits)),
            (Bits::Big(..), true) => out.push_str(&self.to_signed_big().to_string()),
            (Bits::Big(bits, _), false) => out.push_str(&bits.to_string()),
        }
    }

    fn same_width(&self, other: &Self) -> u32 {
        debug_assert_eq!(self.width(), other.width(), "operands of different widths");
        self.width()
    }
}

/// Tests, comparisons and bit counts.
impl ApInt {
    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        match &self.0 {
            Bits::Small(bits, _) => *bits == 0,
            Bits::Big(bits, _) => bits.is_zero(),
        }
    }

    /// Whether the unsigned value is one.
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width()
    }

    /// Whether the top bit is set.
    pub fn is_negative(&self) -> bool {
        self.width() > 0 && self.active_bits() == self.width()
    }

    /// Whether the signed value is above zero.
    pub fn is_positive(&self) -> bool {
        !self.is_negative() && !self.is_zero()
    }

    /// Whether this is the smallest signed value.
    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() + 1 == self.width()
    }

    /// Whether this is the largest signed value.
    pub fn is_signed_max(&self) -> bool {
        !self.is_negative() && self.count_ones() + 1 == self.width()
    }

    /// The bits that the unsigned value needs.
    pub fn active_bits(&self) -> u32 {
        match &self.0 {
            Bits::Small(bits, _) => 64 - bits.leading_zeros(),
            Bits::Big(bits, _) => bits.bits() as u32,
        }
    }

    /// The zeros above the highest set bit.
    pub fn leading_zeros(&self) -> u32 {
        self.width() - self.active_bits()
    }

    /// The zeros below the lowest set bit; the width for zero.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Bits::Small(bits, _) => bits.trailing_zeros().min(self.width()),
            Bits::Big(bits, _) => bits.trailing_zeros().map_or(self.width(), |count| count as u32),
        }
    }

    /// The number of set bits.
    pub fn count_ones(&self) -> u32 {
        match &self.0 {
            Bits::Small(bits, _) => bits.count_ones(),
            Bits::Big(bits, _) => bits.count_ones() as u32,
        }
    }

    /// Compares the unsigned values.
    pub fn ucmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Bits::Small(a, _), Bits::Small(b, _)) => a.cmp(b),
            _ => self.to_unsigned_big().cmp(&other.to_unsigned_big()),
        }
    }

    /// Compares the signed values.
    pub fn scmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Bits::Small(a, _), Bits::Small(b, _)) => {
                sign_extend(*a, self.width()).cmp(&sign_extend(*b, other.width()))
            }
            _ => self.to_signed_big().cmp(&other.to_signed_big()),
        }
    }

    /// The smaller, read as signed.
    pub fn smin(&self, other: &Self) -> Self {
        std::cmp::min_by(self, other, |a, b| a.scmp(b)).clone()
    }

    /// The larger, read as signed.
    pub fn smax(&self, other: &Self) -> Self {
        std::cmp::max_by(self, other, |a, b| a.scmp(b)).clone()
    }

    /// The smaller, read as unsigned.
    pub fn umin(&self, other: &Self) -> Self {
        std::cmp::min_by(self, other, |a, b| a.ucmp(b)).clone()
    }

    /// The larger, read as unsigned.
    pub fn umax(&self, other: &Self) -> Self {
        std::cmp::max_by(self, other, |a, b| a.ucmp(b)).clone()
    }
}

/// Wrapping arithmetic and bitwise operations.
impl ApInt {
    /// The wrapped sum.
    pub fn add(&self, other: &Self) -> Self {
        unsigned_exact!(self, other, |a, b| a + b).0
    }

    /// The wrapped difference.
    pub fn sub(&self, other: &Self) -> Self {
        self.add(&other.neg())
    }

    /// The low half of the product.
    pub fn mul(&self, other: &Self) -> Self {
        unsigned_exact!(self, other, |a, b| a * b).0
    }

    /// The high half of the unsigned product.
    pub fn umul_high(&self, other: &Self) -> Self {
        unsigned_exact!(self, other, |a, b| (a * b) >> self.width()).0
    }

    /// The high half of the signed product.
    pub fn smul_high(&self, other: &Self) -> Self {
        signed_exact!(self, other, |a, b| (a * b) >> self.width()).0
    }

    /// The wrapped negation.
    pub fn neg(&self) -> Self {
        match &self.0 {
            Bits::Small(bits, _) => Self::from_u64(self.width(), bits.wrapping_neg()),
            Bits::Big(bits, _) => Self::from_magnitude(self.width(), (BigUint::one() << self.width()) - &**bits),
        }
    }

    /// The wrapped absolute value.
    pub fn abs(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// Bitwise and.
    pub fn and(&self, other: &Self) -> Self {
        unsigned_exact!(self, other, |a, b| a & b).0
    }

    /// Bitwise or.
    pub fn or(&self, other: &Self) -> Self {
        unsigned_exact!(self, other, |a, b| a | b).0
    }

    /// Bitwise exclusive or.
    pub fn xor(&self, other: &Self) -> Self {
        unsigned_exact!(self, other, |a, b| a ^ b).0
    }

    /// Bitwise complement.
    pub fn not(&self) -> Self {
        self.xor(&Self::all_ones(self.width()))
    }

    /// Shifts left; by the width or more gives zero.
    pub fn shl(&self, amount: u32) -> Self {
        match &self.0 {
            Bits::Small(bits, _) => Self::from_u64(self.width(), bits.unbounded_shl(amount)),
            Bits::Big(bits, _) => Self::from_magnitude(self.width(), &**bits << amount.min(self.width())),
        }
    }

    /// Shifts right, filling with zeros.
    pub fn lshr(&self, amount: u32) -> Self {
        match &self.0 {
            Bits::Small(bits, _) => Self::from_u64(self.width(), bits.unbounded_shr(amount)),
            Bits::Big(bits, _) => Self::from_magnitude(self.width(), &**bits >> amount),
        }
    }

    /// Shifts right, filling with the sign.
    pub fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    /// This value as a shift amount for integers of its own width, if it is below that width.
    pub fn shift_amount(&self) -> Option<u32> {
        self.to_u64().filter(|&amount| amount < u64::from(self.width())).map(|amount| amount as u32)
    }
}

/// Arithmetic that gives `None` where the exact result is undefined or does not fit.
impl ApInt {
    /// The signed sum.
    pub fn checked_sadd(&self, other: &Self) -> Option<Self> {
        unless_overflowed(signed_exact!(self, other, |a, b| a + b))
    }

    /// The unsigned sum.
    pub fn checked_uadd(&self, other: &Self) -> Option<Self> {
        unless_overflowed(unsigned_exact!(self, other, |a, b| a + b))
    }

    /// The signed difference.
    pub fn checked_ssub(&self, other: &Self) -> Option<Self> {
        unless_overflowed(signed_exact!(self, other, |a, b| a - b))
    }

    /// The unsigned difference.
    pub fn checked_usub(&self, other: &Self) -> Option<Self> {
        self.ucmp(other).is_ge().then(|| self.sub(other))
    }

    /// The signed product.
    pub fn checked_smul(&self, other: &Self) -> Option<Self> {
        unless_overflowed(signed_exact!(self, other, |a, b| a * b))
    }

    /// The unsigned product.
    pub fn checked_umul(&self, other: &Self) -> Option<Self> {
        unless_overflowed(unsigned_exact!(self, other, |a, b| a * b))
    }

    /// The left shift, if it keeps the signed value exact.
    pub fn checked_sshl(&self, amount: &Self) -> Option<Self> {
        let amount = amount.shift_amount()?;
        Some(self.shl(amount)).filter(|shifted| shifted.ashr(amount) == *self)
    }

    /// The left shift, if it keeps the unsigned value exact.
    pub fn checked_ushl(&self, amount: &Self) -> Option<Self> {
        let amount = amount.shift_amount()?;
        (amount <= self.leading_zeros()).then(|| self.shl(amount))
    }

    fn as_divisor(&self) -> Option<&Self> {
        (!self.is_zero()).then_some(self)
    }

    /// The unsigned quotient, rounded down.
    pub fn udiv(&self, other: &Self) -> Option<Self> {
        let divisor = other.as_divisor()?;
        Some(unsigned_exact!(self, divisor, |a, b| a / b).0)
    }

    /// The unsigned quotient, rounded up.
    pub fn udiv_ceil(&self, other: &Self) -> Option<Self> {
        let divisor = other.as_divisor()?;
        Some(unsigned_exact!(self, divisor, |a, b| Integer::div_ceil(a, b)).0)
    }

    /// The unsigned remainder.
    pub fn urem(&self, other: &Self) -> Option<Self> {
        let divisor = other.as_divisor()?;
        Some(unsigned_exact!(self, divisor, |a, b| a % b).0)
    }

    /// The signed quotient, rounded toward zero.
    pub fn sdiv(&self, other: &Self) -> Option<Self> {
        let divisor = other.as_divisor()?;
        unless_overflowed(signed_exact!(self, divisor, |a, b| a / b))
    }

    /// The signed quotient, rounded down.
    pub fn sdiv_floor(&self, other: &Self) -> Option<Self> {
        let divisor = other.as_divisor()?;
        unless_overflowed(signed_exact!(self, divisor, |a, b| Integer::div_floor(a, b)))
    }

    /// The signed quotient, rounded up.
    pub fn sdiv_ceil(&self, other: &Self) -> Option<Self> {
        let divisor = other.as_divisor()?;
        unless_overflowed(signed_exact!(self, divisor, |a, b| Integer::div_ceil(a, b)))
    }

    /// The signed remainder, which has the sign of `self`.
    pub fn srem(&self, other: &Self) -> Option<Self> {
        let divisor = other.as_divisor()?;
        Some(signed_exact!(self, divisor, |a, b| a % b).0)
    }
}

/// Shows the signed value.
impl fmt::Display for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_decimal(true, &mut text);
        f.write_str(&text)
    }
}

impl fmt::Debug for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : i{}", self.width())
    }
}
