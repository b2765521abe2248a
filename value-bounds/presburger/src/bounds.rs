//! Projection, and the constant and symbolic bounds that it gives.

use crate::eliminate::{Rows, Shadow};
use crate::{Budget, Int, Linear, OutOfBudget, System, Var};

/// The greatest or least value of a form over a system's integer points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Extremum {
    /// There are no points.
    Empty,
    /// There is no limit.
    Unbounded,
    /// Some point has this value, and none goes past it.
    Finite(Int),
}

/// What a system says about some of its variables.
#[derive(Clone, Debug)]
pub struct Projection {
    /// Constraints on the kept variables, which keep their positions. Every point of the original satisfies them.
    pub system: System,
    /// Whether each of its points is known to extend to an integer point of the original.
    pub is_exact: bool,
}

/// `numerator / denominator`, with a positive denominator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quotient {
    /// A form over the kept variables.
    pub numerator: Linear,
    /// A positive number.
    pub denominator: Int,
}

/// Bounds of a form in terms of chosen variables.
#[derive(Clone, Debug, Default)]
pub struct SymbolicBounds {
    /// Quotients that equal the form. They divide exactly.
    pub equal: Vec<Quotient>,
    /// Quotients that, rounded up, are at most the form.
    pub lower: Vec<Quotient>,
    /// Quotients that, rounded down, are at least the form.
    pub upper: Vec<Quotient>,
}

impl Extremum {
    /// The value, if it is finite and fits.
    pub fn to_i64(&self) -> Option<i64> {
        if let Self::Finite(value) = self { value.to_i64() } else { None }
    }
}

impl System {
    /// Eliminates every variable for which `keep` is false.
    pub fn project(&self, keep: impl Fn(Var) -> bool, budget: &mut Budget) -> Result<Projection, OutOfBudget> {
        let mut system = Self::new(self.num_variables());
        let mut rows = self.rows.clone();
        let mut is_exact = true;
        while rows.normalize_equalities(budget)? {
            if let Some((at, var, coefficient)) = rows.choose_pivot(|var| !keep(var)) {
                is_exact &= coefficient.is_unit();
                let pivot = rows.equalities.remove(at);
                cancel_with(
                    &mut rows,
                    &if coefficient.is_negative() { -pivot } else { pivot },
                    var,
                    &coefficient.abs(),
                );
                continue;
            }
            let num_equalities = rows.equalities.len();
            if !rows.normalize_inequalities() {
                break;
            }
            if rows.equalities.len() > num_equalities {
                continue;
            }
            let Some((var, exact)) = rows.choose_variable(self.num_variables(), |var| !keep(var)) else {
                system.rows = rows;
                return Ok(Projection { system, is_exact });
            };
            is_exact &= exact;
            let bounds = rows.take_bounds(var);
            rows.add_shadow(&bounds, Shadow::Real, budget)?;
        }
        system.add_inequality((-1).into());
        Ok(Projection { system, is_exact: true })
    }

    /// The bounds of `form` in terms of the variables that `keep` accepts.
    pub fn symbolic_bounds(
        &self,
        form: &Linear,
        keep: impl Fn(Var) -> bool,
        budget: &mut Budget,
    ) -> Result<SymbolicBounds, OutOfBudget> {
        let mut system = self.clone();
        let target = system.add_variable();
        system.require_equal(target, form);
        let projected = system.project(|var| var == target || keep(var), budget)?.system;
        let solve = |row: &Linear| {
            let (coefficient, rest) = (row.coefficient(target)?, row.without(target));
            let is_upper = coefficient.is_negative();
            Some((
                is_upper,
                Quotient { numerator: if is_upper { rest } else { -rest }, denominator: coefficient.abs() },
            ))
        };
        let equal = projected.equalities().iter().filter_map(solve).map(|solved| solved.1).collect();
        let mut bounds = SymbolicBounds { equal, ..SymbolicBounds::default() };
        for (is_upper, quotient) in projected.inequalities().iter().filter_map(solve) {
            if is_upper { &mut bounds.upper } else { &mut bounds.lower }.push(quotient);
        }
        Ok(bounds)
    }

    /// The greatest value of `form`.
    pub fn maximum(&self, form: &Linear, budget: &mut Budget) -> Result<Extremum, OutOfBudget> {
        let Some(point) = self.sample(budget)? else { return Ok(Extremum::Empty) };
        let bounds = self.symbolic_bounds(form, |_| false, budget)?;
        let limits = bounds.upper.iter().chain(&bounds.equal);
        // A polyhedron that has an integer point is unbounded over the integers wherever it is over the rationals.
        let Some(mut limit) = limits.map(|limit| limit.numerator.constant.floor_div(&limit.denominator)).min() else {
            return Ok(Extremum::Unbounded);
        };
        // The projection's limit is usually reached, so it is tried before bisecting.
        let (mut reached, mut guess) = (form.evaluate(&point), limit.clone());
        while reached < limit {
            match self.sample_where(form - guess.clone(), budget)? {
                Some(point) => reached = form.evaluate(&point),
                None => limit = &guess - &Int::ONE,
            }
            guess = (&reached + &limit).ceil_div(&2.into());
        }
        Ok(Extremum::Finite(reached))
    }

    /// The least value of `form`.
    pub fn minimum(&self, form: &Linear, budget: &mut Budget) -> Result<Extremum, OutOfBudget> {
        Ok(match self.maximum(&-form, budget)? {
            Extremum::Finite(value) => Extremum::Finite(-&value),
            other => other,
        })
    }
}

/// Cancels `var` in every row with the equality `pivot`, where it has the positive `coefficient`.
fn cancel_with(rows: &mut Rows, pivot: &Linear, var: Var, coefficient: &Int) {
    for form in rows.equalities.iter_mut().chain(&mut rows.inequalities) {
        if let Some(factor) = form.coefficient(var) {
            *form = form.scaled(coefficient).add_scaled(pivot, &-factor);
        }
    }
}
