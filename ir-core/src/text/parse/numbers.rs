//! Reading numbers, whose type often follows them.

use num_bigint::{BigInt, BigUint};

use super::Parser;
use crate::number::{ApInt, Float, FloatFormat, Scalar};
use crate::text::Token;
use crate::{Diagnostic, Result, Signedness, Type, TypeData};

/// A number, `true` or `false` whose type is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    pub token: Token,
    text: &'a str,
    negative: bool,
    offset: usize,
}

impl Literal<'_> {
    /// The unsigned value of an integer token, if it fits in `width` bits.
    fn magnitude(self, width: u32) -> Option<ApInt> {
        let (digits, radix) = self.text.strip_prefix("0x").map_or((self.text, 10), |hex| (hex, 16));
        if let Ok(small) = u64::from_str_radix(digits, radix) {
            return (small.unbounded_shr(width) == 0).then(|| ApInt::from_u64(width, small));
        }
        // Each digit adds over three bits, so a literal that is far too long is refused unread.
        let digits = digits.trim_start_matches('0');
        let big =
            (digits.len() <= width as usize / 3 + 1).then(|| BigUint::parse_bytes(digits.as_bytes(), radix))??;
        (big.bits() <= u64::from(width)).then(|| ApInt::from_big(width, &BigInt::from(big)))
    }

    fn to_int(self, width: u32, signedness: Signedness) -> Result<ApInt, &'static str> {
        const OUT_OF_RANGE: &str = "it is out of range";
        match self.token {
            Token::Word if width == 1 => Ok(ApInt::from_bool(self.text == "true")),
            Token::Integer if self.negative && signedness == Signedness::Unsigned => Err("it is negative"),
            Token::Integer if self.negative => {
                let value = self.magnitude(width).ok_or(OUT_OF_RANGE)?.neg();
                if value.is_positive() { Err(OUT_OF_RANGE) } else { Ok(value) }
            }
            Token::Integer => {
                let fits = |value: &ApInt| signedness != Signedness::Signed || !value.is_negative();
                self.magnitude(width).filter(fits).ok_or(OUT_OF_RANGE)
            }
            _ => Err("it is not an integer"),
        }
    }

    fn to_float(self, format: FloatFormat) -> Result<Float, &'static str> {
        match self.token {
            Token::Float => {
                let value = Float::parse_decimal(format, self.text).ok_or("it is malformed")?;
                Ok(if self.negative { -value } else { value })
            }
            Token::Integer if !self.text.starts_with("0x") => Err("a float needs a decimal point"),
            Token::Integer if self.negative => Err("the bits of a float take no minus sign"),
            Token::Integer => {
                let bits = self.magnitude(format.width()).and_then(|bits| bits.to_u128());
                Ok(Float::from_bits(format, bits.ok_or("it has too many bits")?))
            }
            _ => Err("it is not a float"),
        }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn literal(&mut self) -> Result<Literal<'a>> {
        let offset = self.offset();
        let negative = self.eat(Token::Minus);
        let token = self.peek();
        let is_bool = |parser: &Self| !negative && (parser.at_keyword("true") || parser.at_keyword("false"));
        if !matches!(token, Token::Integer | Token::Float) && !is_bool(self) {
            return Err(self.expected("a number"));
        }
        Ok(Literal { token, text: self.bump(), negative, offset })
    }

    /// What a literal means in an integer, index or float type.
    pub(super) fn literal_value(&self, literal: Literal, ty: Type) -> Result<Scalar> {
        let value = match *ty.data(self.ctx) {
            TypeData::Integer { width, signedness } => literal.to_int(width, signedness).map(Scalar::Int),
            TypeData::Index => literal.to_int(64, Signedness::Signed).map(Scalar::Int),
            TypeData::Float(format) => literal.to_float(format).map(Scalar::Float),
            _ => Err("that is not an integer, index or float type"),
        };
        value.map_err(|reason| {
            let (sign, ty) = (if literal.negative { "-" } else { "" }, ty.display(self.ctx));
            let message = format!("{sign}{:.40} cannot have type {ty}: {reason}", literal.text);
            Diagnostic::error(self.location_of(literal.offset), message)
        })
    }

    /// Reads a number of an integer, index or float type.
    pub fn scalar(&mut self, ty: Type) -> Result<Scalar> {
        let literal = self.literal()?;
        self.literal_value(literal, ty)
    }
}
