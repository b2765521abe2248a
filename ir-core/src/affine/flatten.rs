//! Expressions as linear forms over dimensions, symbols and local variables.

use crate::Limit;
use num_integer::Integer;

use super::BinaryKind::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, Variable};

/// The nodes in a quotient of a flattened affine expression, which each level of remainders doubles. Past it, the
/// expression is not simplified.
const FLATTENED_LOCAL: Limit = Limit::new("flattened-local", 1024);

/// A linear form. Its columns are the dimensions, the symbols, and then the locals of the [`Flattener`] that made it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FlatExpr {
    /// The columns that occur, ascending, each with its nonzero coefficient.
    pub terms: Vec<(usize, i64)>,
    /// The constant term.
    pub constant: i64,
}

/// A variable that stands for a subexpression that is not linear.
#[derive(Clone, Debug)]
pub struct Local {
    /// The subexpression, over dimensions and symbols.
    pub expr: AffineExpr,
    /// A dividend over earlier columns and a positive divisor, if the local is their quotient rounded down. It is
    /// `None` for a semi-affine subexpression.
    pub division: Option<(FlatExpr, i64)>,
}

/// Flattens expressions over one list of dimensions and symbols. Equal subexpressions share a local.
#[derive(Clone, Debug)]
pub struct Flattener {
    num_dims: usize,
    num_symbols: usize,
    locals: Vec<Local>,
}

impl FlatExpr {
    fn column(column: usize) -> Self {
        Self { terms: vec![(column, 1)], constant: 0 }
    }

    /// The coefficient of a column.
    pub fn coefficient(&self, column: usize) -> i64 {
        self.terms.binary_search_by_key(&column, |term| term.0).map_or(0, |at| self.terms[at].1)
    }

    /// `self + other * factor`, or `None` on overflow.
    fn add_scaled(mut self, other: &Self, factor: i64) -> Option<Self> {
        for &(column, coefficient) in &other.terms {
            let scaled = coefficient.checked_mul(factor)?;
            match self.terms.binary_search_by_key(&column, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.checked_add(scaled)?,
                Err(at) => self.terms.insert(at, (column, scaled)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        Some(self)
    }

    /// Cancels the common factor of the form and a positive `divisor`.
    fn reduce_fraction(&self, divisor: i64) -> (Self, i64) {
        let coefficients = self.terms.iter().map(|term| term.1).chain([self.constant]);
        let common = coefficients.fold(divisor.unsigned_abs(), |gcd, value| gcd.gcd(&value.unsigned_abs())) as i64;
        let terms = self.terms.iter().map(|&(column, coefficient)| (column, coefficient / common)).collect();
        (Self { terms, constant: self.constant / common }, divisor / common)
    }
}

impl Flattener {
    /// A flattener with no locals yet.
    pub fn new(num_dims: usize, num_symbols: usize) -> Self {
        Self { num_dims, num_symbols, locals: Vec::new() }
    }

    /// The locals introduced so far, in column order.
    pub fn locals(&self) -> &[Local] {
        &self.locals
    }

    /// The column of the first local.
    pub(crate) fn first_local(&self) -> usize {
        self.num_dims + self.num_symbols
    }

    /// The linear form of `expr`, or `None` on overflow, on a constant divisor that is not positive, or where nested
    /// remainders would make the locals too large.
    pub fn flatten(&mut self, expr: &AffineExpr) -> Option<FlatExpr> {
        let Some((kind, lhs, rhs)) = expr.as_binary() else {
            return Some(match expr.as_variable() {
                Some(variable) => FlatExpr::column(variable.operand_index(self.num_dims)),
                None => FlatExpr { terms: Vec::new(), constant: expr.as_const()? },
            });
        };
        let (left, right) = (self.flatten(lhs)?, self.flatten(rhs)?);
        self.combine(kind, left, &right, rhs.as_const())
    }

    fn combine(&mut self, kind: BinaryKind, left: FlatExpr, right: &FlatExpr, by: Option<i64>) -> Option<FlatExpr> {
        match (kind, by) {
            (Add, _) => left.add_scaled(right, 1),
            (_, None) => {
                let expr = AffineExpr::binary(kind, self.rebuild(&left), self.rebuild(right));
                self.local(Local { expr, division: None })
            }
            (Mul, Some(factor)) => FlatExpr::default().add_scaled(&left, factor),
            (_, Some(..=0)) => None,
            (Mod, Some(divisor)) => {
                let quotient = self.quotient(FloorDiv, &left, divisor)?;
                left.add_scaled(&quotient, -divisor)
            }
            (FloorDiv | CeilDiv, Some(divisor)) => self.quotient(kind, &left, divisor),
        }
    }

    fn quotient(&mut self, kind: BinaryKind, dividend: &FlatExpr, divisor: i64) -> Option<FlatExpr> {
        let (mut dividend, divisor) = dividend.reduce_fraction(divisor);
        if divisor == 1 {
            return Some(dividend);
        }
        let expr = AffineExpr::binary(kind, self.rebuild(&dividend), divisor.into());
        if let Some(constant) = expr.as_const() {
            return Some(FlatExpr { terms: Vec::new(), constant });
        }
        if kind == CeilDiv {
            dividend.constant = dividend.constant.checked_add(divisor - 1)?;
        }
        self.local(Local { expr, division: Some((dividend, divisor)) })
    }

    fn local(&mut self, local: Local) -> Option<FlatExpr> {
        if !FLATTENED_LOCAL.allows(local.expr.size()) {
            return None;
        }
        let index = self.locals.iter().position(|known| known.expr == local.expr).unwrap_or_else(|| {
            self.locals.push(local);
            self.locals.len() - 1
        });
        Some(FlatExpr::column(self.first_local() + index))
    }

    /// The expression that a column stands for.
    pub(crate) fn column_expr(&self, column: usize) -> AffineExpr {
        match column.checked_sub(self.first_local()) {
            Some(local) => self.locals[local].expr.clone(),
            None => Variable::of_operand(column, self.num_dims).into(),
        }
    }

    /// The expression of a linear form, with its terms in column order.
    pub fn rebuild(&self, flat: &FlatExpr) -> AffineExpr {
        flat.terms.iter().map(|&(column, factor)| self.column_expr(column) * factor).sum::<AffineExpr>() + flat.constant
    }
}
