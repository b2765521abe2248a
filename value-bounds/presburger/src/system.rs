//! Building a system, and the yes-or-no questions about it.

use std::fmt;

use crate::eliminate::Rows;
use crate::{Budget, Int, Linear, OutOfBudget, Point, Var, omega};

/// A conjunction of linear constraints over integer variables.
#[derive(Clone, Debug, Default)]
pub struct System {
    num_variables: usize,
    divisions: Vec<Division>,
    pub(crate) rows: Rows,
}

/// The definition of a local variable: `quotient = floor(dividend / divisor)`.
#[derive(Clone, Debug)]
pub struct Division {
    /// The local variable.
    pub quotient: Var,
    /// A form over earlier variables.
    pub dividend: Linear,
    /// A positive number.
    pub divisor: Int,
}

impl System {
    /// The unconstrained system over `Var(0)` to `Var(num_variables - 1)`.
    pub fn new(num_variables: usize) -> Self {
        Self { num_variables, ..Self::default() }
    }

    /// The number of variables, locals included.
    pub fn num_variables(&self) -> usize {
        self.num_variables
    }

    /// Adds an unconstrained variable.
    pub fn add_variable(&mut self) -> Var {
        self.num_variables += 1;
        Var(self.num_variables - 1)
    }

    /// The forms that must be zero.
    pub fn equalities(&self) -> &[Linear] {
        &self.rows.equalities
    }

    /// The forms that must not be negative.
    pub fn inequalities(&self) -> &[Linear] {
        &self.rows.inequalities
    }

    /// The definitions of the local variables, in order of creation.
    pub fn divisions(&self) -> &[Division] {
        &self.divisions
    }

    /// Requires `form == 0`.
    pub fn add_equality(&mut self, form: Linear) {
        self.rows.equalities.push(form);
    }

    /// Requires `form >= 0`.
    pub fn add_inequality(&mut self, form: Linear) {
        self.rows.inequalities.push(form);
    }

    /// Requires `lhs == rhs`.
    pub fn require_equal(&mut self, lhs: impl Into<Linear>, rhs: impl Into<Linear>) {
        self.add_equality(lhs.into() - rhs);
    }

    /// Requires `lhs <= rhs`.
    pub fn require_at_most(&mut self, lhs: impl Into<Linear>, rhs: impl Into<Linear>) {
        self.add_inequality(rhs.into() - lhs);
    }

    /// Requires `lhs < rhs`.
    pub fn require_less(&mut self, lhs: impl Into<Linear>, rhs: impl Into<Linear>) {
        self.add_inequality(rhs.into() - lhs - 1);
    }

    /// A local variable equal to `dividend / divisor` rounded down. The same division gives the same variable.
    ///
    /// # Panics
    /// If `divisor` is not positive.
    pub fn floor_div(&mut self, dividend: impl Into<Linear>, divisor: i64) -> Var {
        assert!(divisor > 0, "a divisor must be positive");
        let dividend = dividend.into();
        let same = |known: &&Division| known.divisor.to_i64() == Some(divisor) && known.dividend == dividend;
        if let Some(known) = self.divisions.iter().find(same) {
            return known.quotient;
        }
        let quotient = self.add_variable();
        let remainder = &dividend - Linear::from(quotient) * divisor;
        self.require_less(&remainder, divisor);
        self.add_inequality(remainder);
        self.divisions.push(Division { quotient, dividend, divisor: divisor.into() });
        quotient
    }

    /// A form equal to `dividend mod divisor`, through [`floor_div`](Self::floor_div).
    pub fn modulo(&mut self, dividend: impl Into<Linear>, divisor: i64) -> Linear {
        let dividend = dividend.into();
        &dividend - Linear::from(self.floor_div(&dividend, divisor)) * divisor
    }

    /// Whether `point`, which gives the locals too, satisfies every constraint.
    pub fn contains(&self, point: &Point) -> bool {
        self.equalities().iter().all(|form| form.evaluate(point).is_zero())
            && self.inequalities().iter().all(|form| !form.evaluate(point).is_negative())
    }

    /// An integer point of the system, if there is one.
    pub fn sample(&self, budget: &mut Budget) -> Result<Option<Point>, OutOfBudget> {
        omega::solve(self.rows.clone(), self.num_variables, budget)
    }

    /// Whether there is no integer point.
    pub fn is_empty(&self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        Ok(self.sample(budget)?.is_none())
    }

    /// An integer point at which also `form >= 0`.
    pub(crate) fn sample_where(&self, form: Linear, budget: &mut Budget) -> Result<Option<Point>, OutOfBudget> {
        let mut rows = self.rows.clone();
        rows.inequalities.push(form);
        omega::solve(rows, self.num_variables, budget)
    }

    /// Whether `form >= 0` at every integer point.
    pub fn implies(&self, form: &Linear, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        Ok(self.sample_where(-form - 1, budget)?.is_none())
    }

    /// Drops each constraint that the others imply. The integer points stay the same, even if the budget runs out.
    pub fn remove_redundant(&mut self, budget: &mut Budget) -> Result<(), OutOfBudget> {
        for at in (0..self.rows.inequalities.len()).rev() {
            let form = self.rows.inequalities.remove(at);
            let implied = self.implies(&form, budget);
            if implied != Ok(true) {
                self.rows.inequalities.insert(at, form);
                implied?;
            }
        }
        for at in (0..self.rows.equalities.len()).rev() {
            let form = self.rows.equalities.remove(at);
            let implied = self.implies(&form, budget).and_then(|half| Ok(half && self.implies(&-&form, budget)?));
            if implied != Ok(true) {
                self.rows.equalities.insert(at, form);
                implied?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.equalities().iter().try_for_each(|form| writeln!(f, "{form} == 0"))?;
        self.inequalities().iter().try_for_each(|form| writeln!(f, "{form} >= 0"))
    }
}
