//! Simplification beyond the operators' local rewrites, and constant bounds.

use super::AffineExpr::{self, Const};
use super::BinaryKind::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{FlatExpr, Flattener, Variable};

impl AffineExpr {
    /// Collects like terms and cancels common factors. Symbolic divisors are taken to be positive, as the affine
    /// dialect requires.
    pub fn simplify(&self, num_dims: usize, num_symbols: usize) -> Self {
        let is_one_step = |(_, lhs, rhs): (_, &Self, &Self)| lhs.as_variable().is_some() && rhs.as_const() > Some(1);
        if self.as_binary().is_none_or(is_one_step) {
            return self.clone();
        }
        let expr = cancel_symbolic_divisors(self, num_dims, num_symbols);
        let mut flattener = Flattener::new(num_dims, num_symbols);
        let Some(flat) = flattener.flatten(&expr) else { return expr };
        let rebuilt = flattener.rebuild(&flat);
        if expr.is_pure_affine() || rebuilt == expr {
            return rebuilt;
        }
        rebuild_by_leading_variable(&flattener, &flat, num_dims.max(num_symbols))
    }

    /// A constant upper or lower bound, given `bound_of(variable, upper)`. It is `None` where none follows.
    pub fn constant_bound(&self, upper: bool, bound_of: &impl Fn(Variable, bool) -> Option<i64>) -> Option<i64> {
        self.constant_bounds(bound_of)[usize::from(upper)]
    }

    /// The lower and the upper bound. A remainder needs both of its dividend, so finding them apart would take time
    /// exponential in the depth.
    fn constant_bounds(&self, bound_of: &impl Fn(Variable, bool) -> Option<i64>) -> [Option<i64>; 2] {
        let Some((kind, lhs, rhs)) = self.as_binary() else {
            return [false, true].map(|upper| self.as_const().or_else(|| bound_of(self.as_variable()?, upper)));
        };
        match (kind, rhs.as_const()) {
            (Add, _) => {
                let [left, right] = [lhs, rhs].map(|side| side.constant_bounds(bound_of));
                [0, 1].map(|end| left[end]?.checked_add(right[end]?))
            }
            (_, None) | (Mod, Some(..=0)) => [None, None],
            (Mod, Some(divisor)) => {
                let [low, high] = lhs.constant_bounds(bound_of);
                let within_one_period =
                    low.zip(high).filter(|(low, high)| low.div_euclid(divisor) == high.div_euclid(divisor));
                <[i64; 2]>::from(within_one_period.unwrap_or((0, divisor - 1))).map(|end| Some(end.rem_euclid(divisor)))
            }
            (_, Some(by)) => {
                let [low, high] = lhs.constant_bounds(bound_of);
                if by >= 0 { [low, high] } else { [high, low] }.map(|end| kind.evaluate(end?, by))
            }
        }
    }
}

fn cancel_symbolic_divisors(expr: &AffineExpr, num_dims: usize, num_symbols: usize) -> AffineExpr {
    let Some((kind, lhs, rhs)) = expr.as_binary().filter(|_| !expr.is_pure_affine()) else { return expr.clone() };
    let lhs = cancel_symbolic_divisors(lhs, num_dims, num_symbols);
    let rhs = cancel_symbolic_divisors(rhs, num_dims, num_symbols);
    let cancelled = match kind {
        Mod if is_rounded_down_to(&lhs, &rhs, num_dims, num_symbols) => Some(Const(0)),
        _ if rhs.as_symbol().is_none() => None,
        Mod => exact_quotient(&lhs, &rhs).map(|_| Const(0)),
        FloorDiv | CeilDiv => rounded_quotient(kind, &lhs, &rhs),
        Add | Mul => None,
    };
    cancelled.unwrap_or_else(|| AffineExpr::binary(kind, lhs, rhs))
}

/// Whether `expr` is `e - e mod divisor` for some `e`.
fn is_rounded_down_to(expr: &AffineExpr, divisor: &AffineExpr, num_dims: usize, num_symbols: usize) -> bool {
    let terms = expr.summands();
    terms.iter().enumerate().any(|(at, term)| {
        let remainder = term.with_constant(Mul).filter(|term| term.1 == -1).and_then(|term| term.0.operands_of(Mod));
        remainder.is_some_and(|(dividend, by)| {
            let rest: AffineExpr = terms[..at].iter().chain(&terms[at + 1..]).map(|&term| term.clone()).sum();
            by == divisor && (rest - dividend).simplify(num_dims, num_symbols) == Const(0)
        })
    })
}

/// `expr / symbol`, if `expr` is visibly a multiple of it.
fn exact_quotient(expr: &AffineExpr, symbol: &AffineExpr) -> Option<AffineExpr> {
    match expr.as_binary() {
        None if expr == symbol => Some(Const(1)),
        None => (*expr == Const(0)).then_some(Const(0)),
        Some((kind @ (Add | Mod), lhs, rhs)) => {
            Some(AffineExpr::binary(kind, exact_quotient(lhs, symbol)?, exact_quotient(rhs, symbol)?))
        }
        Some((Mul, lhs, rhs)) => {
            exact_quotient(lhs, symbol).map(|left| left * rhs).or_else(|| Some(lhs * exact_quotient(rhs, symbol)?))
        }
        Some(_) => None,
    }
}

/// `expr / symbol` rounded as `kind` does. Two divisions that round alike commute, and one term of a sum may round.
fn rounded_quotient(kind: BinaryKind, expr: &AffineExpr, symbol: &AffineExpr) -> Option<AffineExpr> {
    exact_quotient(expr, symbol).or_else(|| match expr.as_binary()? {
        (Add, lhs, rhs) => match exact_quotient(rhs, symbol) {
            Some(right) => Some(rounded_quotient(kind, lhs, symbol)? + right),
            None => Some(exact_quotient(lhs, symbol)? + rounded_quotient(kind, rhs, symbol)?),
        },
        (inner, lhs, rhs) if inner == kind && rhs.as_const().is_none_or(|by| by > 0) => {
            Some(AffineExpr::binary(kind, rounded_quotient(kind, lhs, symbol)?, rhs.clone()))
        }
        _ => None,
    })
}

/// Rebuilds a semi-affine form in MLIR's order: terms with the same leading position are adjacent, those led by a
/// dimension before those led by a symbol, and compound terms come last. `width` exceeds every position.
fn rebuild_by_leading_variable(flattener: &Flattener, flat: &FlatExpr, width: usize) -> AffineExpr {
    let width = width as i64;
    let mut terms: Vec<_> =
        flat.terms.iter().map(|&(column, by)| (column, flattener.column_expr(column), by)).collect();
    terms.sort_by_key(|(column, term, _)| {
        let column = *column as i64;
        let is_local = column >= flattener.first_local() as i64;
        let (leader, partner) = match term.as_binary() {
            Some((_, lhs, rhs)) if rhs.as_binary().is_none() => (lhs.as_variable(), rhs.as_variable()),
            None if !is_local => (term.as_variable(), None),
            _ => (None, None),
        };
        match (leader, partner) {
            (Some(Variable::Dim(position)), _) if !is_local => (position, i64::MIN),
            (Some(Variable::Dim(position)), None) => (position, -column),
            (Some(Variable::Dim(position)), Some(other)) => (position, other.operand_index(0) as i64),
            (Some(Variable::Symbol(position)), _) => (position, width + column),
            (None, _) => (usize::MAX, column),
        }
    });
    terms.into_iter().map(|(_, term, factor)| term * factor).sum::<AffineExpr>() + flat.constant
}
