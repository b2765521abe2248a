//! The operators, and the local rewrites that they apply while building.
//!
//! The normal form keeps constants rightmost, symbols to the right of dimensions, and two plain variables in order of
//! position. It decides how a map prints, so it is MLIR's wherever MLIR's keeps the value.

use std::iter::Sum;
use std::ops;

use super::AffineExpr::{self, Const};
use super::BinaryKind::{self, Add, CeilDiv, FloorDiv, Mod, Mul};

impl AffineExpr {
    /// Applies an operator.
    pub fn binary(kind: BinaryKind, lhs: Self, rhs: Self) -> Self {
        if let Some(simpler) = try_simplify(kind, &lhs, &rhs) {
            return simpler;
        }
        match (kind, lhs.as_variable(), rhs.as_variable()) {
            (Add | Mul, Some(left), Some(right)) if left > right => Self::node(kind, rhs, lhs),
            _ => Self::node(kind, lhs, rhs),
        }
    }

    /// The quotient, rounded down.
    pub fn floor_div(&self, divisor: impl Into<Self>) -> Self {
        Self::binary(FloorDiv, self.clone(), divisor.into())
    }

    /// The quotient, rounded up.
    pub fn ceil_div(&self, divisor: impl Into<Self>) -> Self {
        Self::binary(CeilDiv, self.clone(), divisor.into())
    }

    /// The remainder of [`floor_div`](Self::floor_div) by a positive divisor.
    pub fn modulo(&self, divisor: impl Into<Self>) -> Self {
        Self::binary(Mod, self.clone(), divisor.into())
    }
}

fn try_simplify(kind: BinaryKind, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (kind, lhs, rhs) {
        (_, Const(left), Const(right)) => kind.evaluate(*left, *right).map(Const),
        (Add, ..) => simplify_sum(lhs, rhs),
        (Mul, ..) => simplify_product(lhs, rhs),
        (Mod, _, Const(divisor @ 1..)) => simplify_remainder(lhs, *divisor),
        (FloorDiv | CeilDiv, _, Const(divisor)) if *divisor != 0 => simplify_quotient(kind, lhs, *divisor),
        _ => None,
    }
}

/// Whether the operands of a commutative operator, not both constant, are out of order.
fn belongs_on_the_right(lhs: &AffineExpr, rhs: &AffineExpr) -> bool {
    lhs.as_const().is_some() || (lhs.is_symbolic_or_constant() && !rhs.is_symbolic_or_constant())
}

/// Moves the constant of `(e op c) op rhs` outwards, merging it with `rhs` if that is constant too.
fn float_constant(kind: BinaryKind, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let (rest, constant) = lhs.with_constant(kind)?;
    Some(match rhs {
        Const(other) => AffineExpr::binary(kind, rest.clone(), Const(kind.evaluate(constant, *other)?)),
        _ => AffineExpr::binary(kind, AffineExpr::binary(kind, rest.clone(), rhs.clone()), Const(constant)),
    })
}

fn simplify_sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if belongs_on_the_right(lhs, rhs) {
        return Some(rhs + lhs);
    }
    if *rhs == Const(0) {
        return Some(lhs.clone());
    }
    let (left_term, left_factor) = lhs.with_constant(Mul).unwrap_or((lhs, 1));
    let (right_term, right_factor) = rhs.with_constant(Mul).unwrap_or((rhs, 1));
    if left_term == right_term {
        return Some(left_term * left_factor.checked_add(right_factor)?);
    }
    float_constant(Add, lhs, rhs).or_else(|| recognize_remainder(lhs, rhs))
}

/// Turns `e - (e floordiv q) * q` into `e mod q`, also when `e` is the last term of a longer sum.
fn recognize_remainder(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let (multiplied, factor) = rhs.operands_of(Mul)?;
    if *factor == Const(-1)
        && let Some((quotient, divisor)) = multiplied.operands_of(Mul)
    {
        let matches = quotient.operands_of(FloorDiv)? == (lhs, divisor) && divisor.as_const().is_none();
        return matches.then(|| lhs.modulo(divisor));
    }
    let (dividend, divisor) = multiplied.operands_of(FloorDiv)?;
    if dividend == lhs && divisor.as_const().is_some_and(|by| by > 0 && *factor == Const(-by)) {
        return Some(lhs.modulo(divisor));
    }
    let (front, last) = lhs.operands_of(Add)?;
    Some(front + try_simplify(Add, last, rhs)?)
}

fn simplify_product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match rhs {
        _ if belongs_on_the_right(lhs, rhs) => Some(rhs * lhs),
        _ if !rhs.is_symbolic_or_constant() => None,
        Const(0) => Some(Const(0)),
        Const(1) => Some(lhs.clone()),
        _ => float_constant(Mul, lhs, rhs),
    }
}

fn simplify_quotient(kind: BinaryKind, lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(lhs.clone());
    }
    if let Some((term, factor)) = lhs.with_constant(Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| term * (factor / divisor));
    }
    let (left, right) = lhs.operands_of(Add)?;
    let splits = kind == FloorDiv && (left.is_multiple_of(divisor) || right.is_multiple_of(divisor));
    splits.then(|| left.floor_div(divisor) + right.floor_div(divisor))
}

fn simplify_remainder(lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if lhs.is_multiple_of(divisor) {
        return Some(Const(0));
    }
    match lhs.as_binary()? {
        (Add, left, right) if left.is_multiple_of(divisor) => Some(right.modulo(divisor)),
        (Add, left, right) if right.is_multiple_of(divisor) => Some(left.modulo(divisor)),
        (Mod, inner, Const(outer @ 1..)) if outer % divisor == 0 => Some(inner.modulo(divisor)),
        _ => None,
    }
}

macro_rules! operators {
    ($($receiver:ty),*) => {$(
        impl<Rhs: Into<AffineExpr>> ops::Add<Rhs> for $receiver {
            type Output = AffineExpr;
            fn add(self, rhs: Rhs) -> AffineExpr {
                AffineExpr::binary(Add, self.into(), rhs.into())
            }
        }

        impl<Rhs: Into<AffineExpr>> ops::Sub<Rhs> for $receiver {
            type Output = AffineExpr;
            fn sub(self, rhs: Rhs) -> AffineExpr {
                AffineExpr::binary(Add, self.into(), -rhs.into())
            }
        }

        impl<Rhs: Into<AffineExpr>> ops::Mul<Rhs> for $receiver {
            type Output = AffineExpr;
            fn mul(self, rhs: Rhs) -> AffineExpr {
                AffineExpr::binary(Mul, self.into(), rhs.into())
            }
        }

        impl ops::Neg for $receiver {
            type Output = AffineExpr;
            fn neg(self) -> AffineExpr {
                self * -1
            }
        }
    )*};
}
operators!(AffineExpr, &AffineExpr);

impl Sum for AffineExpr {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Const(0), |sum, term| sum + term)
    }
}
