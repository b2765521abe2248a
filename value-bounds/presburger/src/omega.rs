//! The Omega test, extended to produce a point.
//!
//! Variables are eliminated one at a time, and a trail records how to recover each from those eliminated later.

use crate::eliminate::{Bounds, Rows, Shadow};
use crate::{Budget, Int, Linear, OutOfBudget, Point, Var};

/// Only an inexact elimination recurses. This many nested ones are beyond any budget.
const MAX_CASE_DEPTH: usize = 48;

type Answer = Result<Option<Point>, OutOfBudget>;

enum Step {
    /// The variable was replaced by a form, in which it may occur again with a new meaning.
    Substituted(Var, Linear),
    /// Any value between these bounds will do.
    Bounded(Bounds),
}

pub(crate) fn solve(rows: Rows, num_variables: usize, budget: &mut Budget) -> Answer {
    Solver { num_variables, budget }.solve(rows, 0)
}

struct Solver<'a> {
    num_variables: usize,
    budget: &'a mut Budget,
}

impl Solver<'_> {
    fn solve(&mut self, mut rows: Rows, depth: usize) -> Answer {
        let mut trail = Vec::new();
        // Removing rows keeps the others normal, so a variable that is bounded on one side only costs little.
        let mut is_normal = false;
        let found = loop {
            if !is_normal && !rows.normalize_equalities(self.budget)? {
                break None;
            }
            if let Some((at, var, coefficient)) = rows.choose_pivot(|_| true) {
                let value = reducing_substitution(&rows.equalities[at], var, &coefficient);
                rows.substitute(var, &value);
                trail.push(Step::Substituted(var, value));
                continue;
            }
            if !is_normal && !rows.normalize_inequalities() {
                break None;
            }
            if !rows.equalities.is_empty() {
                continue;
            }
            let Some((var, is_exact)) = rows.choose_variable(self.num_variables, |_| true) else {
                break Some(Point(vec![Int::ZERO; self.num_variables]));
            };
            let bounds = rows.take_bounds(var);
            if !is_exact {
                break self.solve_by_cases(rows, &bounds, depth + 1)?;
            }
            is_normal = bounds.lower.is_empty() || bounds.upper.is_empty();
            self.budget.spend(rows.inequalities.len())?;
            rows.add_shadow(&bounds, Shadow::Real, self.budget)?;
            trail.push(Step::Bounded(bounds));
        };
        Ok(found.map(|mut point| {
            for step in trail.iter().rev() {
                match step {
                    Step::Substituted(var, value) => point.0[var.0] = value.evaluate(&point),
                    Step::Bounded(bounds) => _ = choose_between(bounds, &mut point),
                }
            }
            point
        }))
    }

    /// Solves `rest` together with `bounds`, whose real shadow may hold points that no integer lies over.
    fn solve_by_cases(&mut self, rest: Rows, bounds: &Bounds, depth: usize) -> Answer {
        if depth > MAX_CASE_DEPTH {
            return Err(OutOfBudget);
        }
        for shadow in [Shadow::Real, Shadow::Dark] {
            let mut rows = rest.clone();
            rows.add_shadow(bounds, shadow, self.budget)?;
            let found = self.solve(rows, depth)?;
            if found.is_none() && shadow == Shadow::Real {
                return Ok(None);
            }
            if let Some(mut point) = found
                && choose_between(bounds, &mut point)
            {
                return Ok(Some(point));
            }
        }
        // A point outside the dark shadow lies close to some lower bound, and close to some upper bound.
        let sides = [splinters(bounds, &bounds.lower, &bounds.upper), splinters(bounds, &bounds.upper, &bounds.lower)];
        let total = |side: &Vec<(&Linear, Int)>| side.iter().fold(Int::ZERO, |sum, splinter| &sum + &splinter.1);
        for (form, reach) in sides.into_iter().min_by_key(total).unwrap_or_default() {
            for distance in 0..=reach.to_i64().unwrap_or(i64::MAX) {
                let mut rows = rest.clone();
                rows.inequalities.extend(bounds.lower.iter().chain(&bounds.upper).cloned());
                rows.equalities.push(form - distance);
                if let Some(point) = self.solve(rows, depth)? {
                    return Ok(Some(point));
                }
            }
        }
        Ok(None)
    }
}

/// Each bound of `near`, with the largest value that it can take at a point outside the dark shadow.
fn splinters<'a>(bounds: &Bounds, near: &'a [Linear], far: &[Linear]) -> Vec<(&'a Linear, Int)> {
    let steepest = far.iter().map(|form| bounds.magnitude(form)).max().unwrap_or(Int::ONE);
    let reach = |own: Int| (&(&(&own * &steepest) - &own) - &steepest).floor_div(&steepest);
    near.iter().map(|form| (form, reach(bounds.magnitude(form)))).collect()
}

/// A value for `var` that solves `equality` if its coefficient is a unit, and otherwise is a step of Euclid's
/// algorithm: an invertible change of variable that leaves the other coefficients smaller than this one.
fn reducing_substitution(equality: &Linear, var: Var, coefficient: &Int) -> Linear {
    let quotients = equality.without(var).map_coefficients(|other| other.floor_div(coefficient));
    if coefficient.is_unit() { -quotients } else { Linear::from(var) - quotients }
}

/// Gives the bounded variable the permitted value nearest to zero, and says whether there was one.
fn choose_between(bounds: &Bounds, point: &mut Point) -> bool {
    point.0[bounds.var.0] = Int::ZERO;
    let slack = |form: &Linear| form.evaluate(point).floor_div(&bounds.magnitude(form));
    let low = bounds.lower.iter().map(|form| -&slack(form)).max();
    let high = bounds.upper.iter().map(slack).min();
    let fits = low.as_ref().zip(high.as_ref()).is_none_or(|(low, high)| low <= high);
    point.0[bounds.var.0] = high.into_iter().fold(low.into_iter().fold(Int::ZERO, Int::max), Int::min);
    fits
}
