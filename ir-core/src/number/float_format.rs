//! The float formats and their bit layouts.

/// Which values besides finite numbers a format has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Specials {
    /// The top exponent holds the infinities and the NaNs.
    Ieee,
    /// No infinity; NaN has all exponent and fraction bits set.
    NanIsAllOnes,
    /// No infinity; NaN takes the place of negative zero.
    NanIsNegativeZero,
    /// Only finite numbers.
    None,
}

/// The fields of a format, from the low bits: fraction, exponent, and a sign if a bit is left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub width: u32,
    pub exponent_bits: u32,
    /// The stored bits of the significand. Only `f80` stores its leading one.
    pub fraction_bits: u32,
    pub bias: i32,
    pub specials: Specials,
}

impl Layout {
    /// The sign bit; zero for an unsigned format.
    pub fn sign_mask(self) -> u128 {
        u128::from(self.width > self.exponent_bits + self.fraction_bits) << (self.width - 1)
    }

    /// The exponent and fraction bits.
    pub fn magnitude_mask(self) -> u128 {
        (1 << (self.exponent_bits + self.fraction_bits)) - 1
    }

    pub fn fraction_mask(self) -> u128 {
        (1 << self.fraction_bits) - 1
    }

    pub fn exponent_mask(self) -> u128 {
        self.magnitude_mask() & !self.fraction_mask()
    }
}

macro_rules! float_formats {
    ($($variant:ident $name:literal $width:literal $exponent:literal $fraction:literal $bias:literal $specials:ident,)*) => {
        /// The format of a builtin float type.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum FloatFormat {
            $(#[doc = concat!("`", $name, "`.")] $variant,)*
        }

        impl FloatFormat {
            /// Every format, in declaration order.
            pub const ALL: [FloatFormat; [$($name),*].len()] = [$(Self::$variant),*];

            /// The type's keyword.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The format with this keyword.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            pub(super) const fn layout(self) -> Layout {
                match self {
                    $(Self::$variant => Layout {
                        width: $width,
                        exponent_bits: $exponent,
                        fraction_bits: $fraction,
                        bias: $bias,
                        specials: Specials::$specials,
                    },)*
                }
            }
        }
    };
}

// Columns: width, exponent bits, fraction bits, bias, special values.
float_formats! {
    F4E2M1FN      "f4E2M1FN"        4  2   1     1 None,
    F6E2M3FN      "f6E2M3FN"        6  2   3     1 None,
    F6E3M2FN      "f6E3M2FN"        6  3   2     3 None,
    F8E5M2        "f8E5M2"          8  5   2    15 Ieee,
    F8E4M3        "f8E4M3"          8  4   3     7 Ieee,
    F8E4M3FN      "f8E4M3FN"        8  4   3     7 NanIsAllOnes,
    F8E5M2FNUZ    "f8E5M2FNUZ"      8  5   2    16 NanIsNegativeZero,
    F8E4M3FNUZ    "f8E4M3FNUZ"      8  4   3     8 NanIsNegativeZero,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ"   8  4   3    11 NanIsNegativeZero,
    F8E3M4        "f8E3M4"          8  3   4     3 Ieee,
    F8E8M0FNU     "f8E8M0FNU"       8  8   0   127 NanIsAllOnes,
    BF16          "bf16"           16  8   7   127 Ieee,
    F16           "f16"            16  5  10    15 Ieee,
    TF32          "tf32"           19  8  10   127 Ieee,
    F32           "f32"            32  8  23   127 Ieee,
    F64           "f64"            64 11  52  1023 Ieee,
    F80           "f80"            80 15  64 16383 Ieee,
    F128          "f128"          128 15 112 16383 Ieee,
}

impl FloatFormat {
    /// The number of bits in a value.
    pub const fn width(self) -> u32 {
        self.layout().width
    }

    /// The bits of the significand, the leading one included.
    pub const fn precision(self) -> u32 {
        self.layout().fraction_bits + !matches!(self, Self::F80) as u32
    }

    /// Whether `other` has every finite value of this format.
    pub fn is_subset_of(self, other: Self) -> bool {
        let exponents = |layout: Layout| {
            let top_field = (1 << layout.exponent_bits) - 1 - i32::from(layout.specials == Specials::Ieee);
            (-layout.bias, top_field - layout.bias)
        };
        let ((low, high), (other_low, other_high)) = (exponents(self.layout()), exponents(other.layout()));
        self.precision() <= other.precision() && other_low <= low && high <= other_high
    }
}
