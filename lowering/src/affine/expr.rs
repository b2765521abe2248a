//! Affine expressions as `arith` ops.

use purlin_arith::{
    AddI, CeilDivSI, CmpI, CmpIPredicate, Constant, DivSI, FloorDivSI, MulI, Overflow, RemSI, Select, SubI,
};
use purlin_ir::affine::{AffineExpr, BinaryKind};
use purlin_ir::{Result, Rewriter, Value, Values, ensure};

use purlin_affine::AppliedMap;

/// Builds each result of a map from `arith` ops. It fails on a constant divisor that is not positive.
pub fn expand_map(rw: &mut Rewriter, applied: &AppliedMap) -> Result<Values> {
    applied.map.results().iter().map(|result| expand_expr(rw, applied, result)).collect()
}

/// Builds an expression over a map's inputs from `arith` ops.
pub fn expand_expr(rw: &mut Rewriter, applied: &AppliedMap, expr: &AffineExpr) -> Result<Value> {
    let Some((kind, lhs, rhs)) = expr.as_binary() else {
        return Ok(expr
            .as_variable()
            .map_or_else(|| Constant::index(rw, expr.as_const().unwrap_or(0)), |input| applied.operand(input)));
    };
    let divides = !matches!(kind, BinaryKind::Add | BinaryKind::Mul);
    ensure!(!divides || rhs.as_const().is_none_or(|by| by > 0), "needs a positive divisor in '{expr}'");
    let is_by_constant = rhs.as_const().is_some();
    let (lhs, rhs) = (expand_expr(rw, applied, lhs)?, expand_expr(rw, applied, rhs)?);
    Ok(match kind {
        BinaryKind::Add => AddI::build(rw, lhs, rhs).result(rw),
        BinaryKind::Mul => {
            let product = MulI::build(rw, lhs, rhs);
            product.set_overflow_flags(rw, Overflow::NSW);
            product.result(rw)
        }
        BinaryKind::Mod => modulo(rw, lhs, rhs),
        BinaryKind::FloorDiv if is_by_constant => floor_div(rw, lhs, rhs),
        BinaryKind::CeilDiv if is_by_constant => ceil_div(rw, lhs, rhs),
        // A symbol may be negative, which the two formulas get wrong.
        BinaryKind::FloorDiv => FloorDivSI::build(rw, lhs, rhs).result(rw),
        BinaryKind::CeilDiv => CeilDivSI::build(rw, lhs, rhs).result(rw),
    })
}

/// The truncating remainder, plus `b` if that is negative.
fn modulo(rw: &mut Rewriter, a: Value, b: Value) -> Value {
    let (remainder, zero) = (RemSI::build(rw, a, b).result(rw), Constant::index(rw, 0));
    let is_negative = CmpI::build(rw, remainder, zero, CmpIPredicate::Slt).result(rw);
    let corrected = AddI::build(rw, remainder, b).result(rw);
    Select::build(rw, is_negative, corrected, remainder).result(rw)
}

/// `a / b`, and for a negative `a`, `-1 - (-1 - a) / b`.
fn floor_div(rw: &mut Rewriter, a: Value, b: Value) -> Value {
    let [zero, minus_one] = [0, -1].map(|constant| Constant::index(rw, constant));
    let is_negative = CmpI::build(rw, a, zero, CmpIPredicate::Slt).result(rw);
    let reflect = |rw: &mut Rewriter, value| {
        let reflected = SubI::build(rw, minus_one, value).result(rw);
        Select::build(rw, is_negative, reflected, value).result(rw)
    };
    let dividend = reflect(rw, a);
    let quotient = DivSI::build(rw, dividend, b).result(rw);
    reflect(rw, quotient)
}

/// `(a - 1) / b + 1`, and for an `a` that is not positive, `-(-a / b)`.
fn ceil_div(rw: &mut Rewriter, a: Value, b: Value) -> Value {
    let [zero, one] = [0, 1].map(|constant| Constant::index(rw, constant));
    let is_low = CmpI::build(rw, a, zero, CmpIPredicate::Sle).result(rw);
    let (negated, decremented) = (SubI::build(rw, zero, a).result(rw), SubI::build(rw, a, one).result(rw));
    let dividend = Select::build(rw, is_low, negated, decremented).result(rw);
    let quotient = DivSI::build(rw, dividend, b).result(rw);
    let (negated, incremented) =
        (SubI::build(rw, zero, quotient).result(rw), AddI::build(rw, quotient, one).result(rw));
    Select::build(rw, is_low, negated, incremented).result(rw)
}
