//! Simplifying a map with what the bounds and steps of loops say about its operands.

use purlin_ir::affine::{AffineExpr, BinaryKind, Variable};
use purlin_ir::{Ir, Value};

use crate::AppliedMap;
use crate::ops::For;

/// The least or the greatest value of a loop variable, if constants give it.
fn variable_bound(ir: &Ir, value: Value, upper: bool) -> Option<i64> {
    let owner = For::of_variable(ir, value)?;
    let first = owner.lower_bound_map(ir).as_single_constant();
    if !upper {
        return first;
    }
    let limit = owner.upper_bound_map(ir).as_single_constant()?.checked_sub(1)?;
    Some(limit - first.and_then(|first| limit.checked_sub(first)).map_or(0, |span| span.max(0) % owner.step(ir)))
}

/// A remainder is bounded whatever its operands are.
fn has_remainder(expr: &AffineExpr) -> bool {
    expr.as_binary().is_some_and(|(kind, lhs, rhs)| kind == BinaryKind::Mod || has_remainder(lhs) || has_remainder(rhs))
}

impl AppliedMap {
    /// A constant bound of an expression over this map's inputs.
    pub fn bound(&self, ir: &Ir, expr: &AffineExpr, upper: bool) -> Option<i64> {
        let flat = || expr.simplify(self.map.num_dims(), self.map.num_symbols());
        let bound_of = |variable: Variable, upper| variable_bound(ir, self.operand(variable), upper);
        expr.constant_bound(upper, &bound_of).or_else(|| flat().constant_bound(upper, &bound_of))
    }

    /// A number that divides every value of an expression over this map's inputs.
    pub(crate) fn divisor(&self, ir: &Ir, expr: &AffineExpr) -> u64 {
        let Some(owner) = expr.as_variable().and_then(|variable| For::of_variable(ir, self.operand(variable))) else {
            return expr.largest_known_divisor();
        };
        let starts = owner.lower_bound_map(ir).results().iter();
        starts.fold(AffineExpr::Dim(0) * owner.step(ir), |sum, start| sum + start.shift(1, 0)).largest_known_divisor()
    }

    /// Removes the divisions and remainders whose outcome the ranges and steps of loop variables decide.
    pub(crate) fn simplified_by_loops(self, ir: &Ir) -> Self {
        if self.operands.iter().all(|&operand| For::of_variable(ir, operand).is_none())
            && !self.map.results().iter().any(has_remainder)
        {
            return self;
        }

        Self { map: self.map.map_results(|result| self.simplify_expr(ir, result)), ..self.clone() }
    }

    fn simplify_expr(&self, ir: &Ir, expr: &AffineExpr) -> AffineExpr {
        let Some((kind, lhs, rhs)) = expr.as_binary() else { return expr.clone() };
        let expr = AffineExpr::binary(kind, self.simplify_expr(ir, lhs), self.simplify_expr(ir, rhs));
        let Some((kind, dividend, &AffineExpr::Const(by @ 1..))) = expr.as_binary() else { return expr };
        let divides = !matches!(kind, BinaryKind::Add | BinaryKind::Mul);
        divides.then(|| self.simplify_division(ir, kind, dividend, by)).flatten().unwrap_or(expr)
    }

    fn simplify_division(&self, ir: &Ir, kind: BinaryKind, dividend: &AffineExpr, by: i64) -> Option<AffineExpr> {
        let range = |expr| self.bound(ir, expr, false).zip(self.bound(ir, expr, true));
        let is_below =
            |expr, limit: u64| range(expr).is_some_and(|(low, high)| low >= 0 && high.unsigned_abs() < limit);
        match (kind, range(dividend)) {
            (BinaryKind::Mod, _) if is_below(dividend, by as u64) => return Some(dividend.clone()),
            (BinaryKind::Mod, _) if self.divisor(ir, dividend).is_multiple_of(by as u64) => return Some(0.into()),
            (BinaryKind::Mod, _) | (_, None) => {}
            (_, Some((low, high))) if kind.evaluate(low, by) == kind.evaluate(high, by) => {
                return kind.evaluate(low, by).map(Into::into);
            }
            _ => {}
        }
        // In `coarse + fine`, where `fine` is below a divisor of `coarse`, one of the two may decide alone.
        let (lhs, rhs) = dividend.operands_of(BinaryKind::Add)?;
        let (coarse, fine) =
            [(lhs, rhs), (rhs, lhs)].into_iter().find(|(coarse, fine)| is_below(fine, self.divisor(ir, coarse)))?;
        match (kind, self.divisor(ir, coarse)) {
            (BinaryKind::FloorDiv, unit) if (by as u64).is_multiple_of(unit) => Some(coarse.floor_div(by)),
            (BinaryKind::Mod, unit) if unit.is_multiple_of(by as u64) => Some(fine.modulo(by)),
            _ => None,
        }
    }

    /// Drops the results that are never the maximum (or the minimum), and makes constants of those that are.
    pub(crate) fn without_dominated_results(self, ir: &Ir, is_max: bool) -> Self {
        let fixed = |result: &AffineExpr| {
            let least = self.bound(ir, result, false).filter(|&least| self.bound(ir, result, true) == Some(least));
            least.map_or_else(|| result.clone(), AffineExpr::Const)
        };
        let folded = self.with_results(self.map.results().iter().map(fixed));
        if folded.map.num_results() < 2 {
            return folded;
        }
        folded.contenders(&mut purlin_value_bounds::Analysis::local().anywhere(ir), is_max)
    }
}
