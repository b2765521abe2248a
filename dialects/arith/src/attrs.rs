//! Predicates and flags.

use std::cmp::Ordering;

use purlin_ir::enum_attr;
use purlin_ir::number::{IntComparison, NoWrap, Rounding};

enum_attr! {
    /// What `arith.cmpi` asks.
    pub enum CmpIPredicate: I64 {
        Eq = 0 "eq", Ne = 1 "ne", Slt = 2 "slt", Sle = 3 "sle", Sgt = 4 "sgt",
        Sge = 5 "sge", Ult = 6 "ult", Ule = 7 "ule", Ugt = 8 "ugt", Uge = 9 "uge",
    }
}

enum_attr! {
    /// What `arith.cmpf` asks. With a NaN, the `o` predicates are false and the `u` ones are true.
    pub enum CmpFPredicate: I64 {
        False = 0 "false", Oeq = 1 "oeq", Ogt = 2 "ogt", Oge = 3 "oge", Olt = 4 "olt", Ole = 5 "ole",
        One = 6 "one", Ord = 7 "ord", Ueq = 8 "ueq", Ugt = 9 "ugt", Uge = 10 "uge", Ult = 11 "ult",
        Ule = 12 "ule", Une = 13 "une", Uno = 14 "uno", True = 15 "true",
    }
}

enum_attr! {
    /// How `arith.truncf` rounds.
    pub enum RoundingMode: I32 {
        ToNearestEven = 0 "to_nearest_even", Downward = 1 "downward", Upward = 2 "upward",
        TowardZero = 3 "toward_zero", ToNearestAway = 4 "to_nearest_away",
    }
}

enum_attr! {
    /// The liberties that may be taken with a float operation.
    pub flags FastMath: "arith.fastmath", "," {
        NONE = 0 "none", FAST = 127 "fast", REASSOC = 1 "reassoc", NNAN = 2 "nnan", NINF = 4 "ninf",
        NSZ = 8 "nsz", ARCP = 16 "arcp", CONTRACT = 32 "contract", AFN = 64 "afn",
    }
}

enum_attr! {
    /// The overflows that make an integer operation's result poison.
    pub flags Overflow: "arith.overflow", ", " { NONE = 0 "none", NSW = 1 "nsw", NUW = 2 "nuw" }
}

impl CmpIPredicate {
    /// What the predicate means.
    pub fn comparison(self) -> IntComparison {
        IntComparison::ALL[self as usize]
    }
}

impl From<IntComparison> for CmpIPredicate {
    fn from(comparison: IntComparison) -> Self {
        Self::from_bits(comparison as u64).expect("both are numbered alike")
    }
}

impl CmpFPredicate {
    /// Whether the predicate holds for operands in this order, which is `None` if one is a NaN.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        use CmpFPredicate::*;
        match order {
            None => self as u64 >= Ueq as u64,
            Some(Ordering::Less) => matches!(self, Olt | Ole | One | Ord | Ult | Ule | Une | True),
            Some(Ordering::Equal) => matches!(self, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
            Some(Ordering::Greater) => matches!(self, Ogt | Oge | One | Ord | Ugt | Uge | Une | True),
        }
    }
}

impl From<RoundingMode> for Rounding {
    fn from(mode: RoundingMode) -> Self {
        match mode {
            RoundingMode::ToNearestEven => Rounding::NearestEven,
            RoundingMode::Downward => Rounding::Downward,
            RoundingMode::Upward => Rounding::Upward,
            RoundingMode::TowardZero => Rounding::TowardZero,
            RoundingMode::ToNearestAway => Rounding::NearestAway,
        }
    }
}

impl From<Overflow> for NoWrap {
    fn from(flags: Overflow) -> Self {
        NoWrap { signed: flags.contains(Overflow::NSW), unsigned: flags.contains(Overflow::NUW) }
    }
}
