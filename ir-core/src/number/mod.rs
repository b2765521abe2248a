//! Integers and floats of every width and format that the IR can hold.

mod float;
mod float_format;
mod float_text;
mod int;
mod int_operation;
mod int_range;
#[cfg(test)]
mod tests;

pub use float::{Float, Rounding};
pub use float_format::FloatFormat;
pub use int::ApInt;
pub use int_operation::{IntComparison, IntOperation, NoWrap, count_trips};
pub use int_range::IntRange;

/// The value of one integer, index or float: what folds and the interpreter compute with.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    /// An integer or an index (64 bits).
    Int(ApInt),
    /// A float of any format.
    Float(Float),
}

impl Scalar {
    /// The integer, if this is one.
    pub fn as_int(&self) -> Option<&ApInt> {
        match self {
            Scalar::Int(value) => Some(value),
            Scalar::Float(_) => None,
        }
    }

    /// The float, if this is one.
    pub fn as_float(&self) -> Option<Float> {
        match self {
            Scalar::Int(_) => None,
            Scalar::Float(value) => Some(*value),
        }
    }

    /// The bits that store the value.
    pub fn to_bits(&self) -> ApInt {
        match self {
            Scalar::Int(value) => value.clone(),
            Scalar::Float(value) => ApInt::from_u128(value.format().width(), value.to_bits()),
        }
    }

    /// Appends the value's bits as whole little-endian bytes.
    pub fn write_le_bytes(&self, out: &mut Vec<u8>) {
        match self {
            Scalar::Int(value) => value.write_le_bytes(out),
            Scalar::Float(value) => value.write_le_bytes(out),
        }
    }
}

impl From<ApInt> for Scalar {
    fn from(value: ApInt) -> Self {
        Scalar::Int(value)
    }
}

impl From<Float> for Scalar {
    fn from(value: Float) -> Self {
        Scalar::Float(value)
    }
}

impl From<bool> for Scalar {
    fn from(value: bool) -> Self {
        Scalar::Int(ApInt::from_bool(value))
    }
}
