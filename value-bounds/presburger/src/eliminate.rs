//! The steps that the Omega test and projection share: normalizing rows and eliminating one variable.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use crate::{Budget, Int, Linear, OutOfBudget, Var};

/// Constraints without their variable list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows {
    pub equalities: Vec<Linear>,
    pub inequalities: Vec<Linear>,
}

/// The inequalities that mention one variable.
pub(crate) struct Bounds {
    pub var: Var,
    /// Those with a positive coefficient.
    pub lower: Vec<Linear>,
    /// Those with a negative coefficient.
    pub upper: Vec<Linear>,
}

/// Which projection of a pair of bounds to take.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shadow {
    /// Where a rational value fits between them: it holds all the integer points.
    Real,
    /// Where they are so far apart that an integer must fit: it holds only integer points.
    Dark,
}

#[derive(Clone, Copy, Default)]
struct Side {
    count: isize,
    has_non_unit: bool,
}

impl Rows {
    fn spend_on_all(&self, budget: &mut Budget) -> Result<(), OutOfBudget> {
        budget.spend(self.equalities.iter().chain(&self.inequalities).map(Linear::cost).sum())
    }

    /// Divides out common factors and drops trivial equalities. Returns false on a contradiction.
    pub(crate) fn normalize_equalities(&mut self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        self.spend_on_all(budget)?;
        self.equalities.retain(|form| form.as_constant() != Some(&Int::ZERO));
        for form in &mut self.equalities {
            let content = form.content();
            if content.is_unit() {
                continue;
            }
            if content.is_zero() || content.gcd(&form.constant) != content {
                return Ok(false);
            }
            *form = form.map_coefficients(|coefficient| coefficient.floor_div(&content));
        }
        Ok(true)
    }

    /// Tightens each inequality, keeps the strongest in each direction, and turns two that meet into an equality.
    /// Returns false on a contradiction.
    pub(crate) fn normalize_inequalities(&mut self) -> bool {
        // Each direction, with a positive first coefficient, has its strongest row and its strongest opposite row.
        let mut directions = HashTable::<(u64, usize)>::with_capacity(self.inequalities.len());
        let mut pairs: Vec<[Option<Linear>; 2]> = Vec::with_capacity(self.inequalities.len());
        for mut form in self.inequalities.drain(..) {
            let content = form.content();
            if content.is_zero() {
                if form.constant.is_negative() {
                    return false;
                }
                continue;
            }
            if !content.is_unit() {
                form = form.map_coefficients(|coefficient| coefficient.floor_div(&content));
            }
            let is_opposite = form.terms[0].1.is_negative();
            let mut hasher = FxHasher::default();
            form.terms.iter().for_each(|(var, factor)| (var, factor.to_i64().map(i64::unsigned_abs)).hash(&mut hasher));
            let hash = hasher.finish();
            let is_its_direction =
                |&(_, at): &(u64, usize)| pairs[at].iter().flatten().any(|row| are_parallel(row, &form));
            let at = directions.entry(hash, is_its_direction, |entry| entry.0).or_insert((hash, pairs.len())).get().1;
            if at == pairs.len() {
                pairs.push([None, None]);
            }
            let slot = &mut pairs[at][usize::from(is_opposite)];
            if slot.as_ref().is_none_or(|known| form.constant < known.constant) {
                *slot = Some(form);
            }
        }
        for pair in pairs {
            let width = pair[0].as_ref().zip(pair[1].as_ref()).map(|(low, high)| &low.constant + &high.constant);
            match width {
                Some(width) if width.is_negative() => return false,
                Some(width) if width.is_zero() => self.equalities.extend(pair.into_iter().flatten().next()),
                _ => self.inequalities.extend(pair.into_iter().flatten()),
            }
        }
        true
    }

    /// Replaces `var` by `value` everywhere.
    pub(crate) fn substitute(&mut self, var: Var, value: &Linear) {
        self.equalities.iter_mut().chain(&mut self.inequalities).for_each(|form| form.substitute(var, value));
    }

    /// The equality and the eligible variable in it that have the smallest coefficient.
    pub(crate) fn choose_pivot(&self, eligible: impl Fn(Var) -> bool) -> Option<(usize, Var, Int)> {
        let mut best: Option<(usize, Var, Int)> = None;
        for (at, form) in self.equalities.iter().enumerate().rev() {
            for (var, coefficient) in form.terms.iter().rev().filter(|term| eligible(term.0)) {
                if coefficient.is_unit() {
                    return Some((at, *var, coefficient.clone()));
                }
                if best.as_ref().is_none_or(|best| coefficient.abs() < best.2.abs()) {
                    best = Some((at, *var, coefficient.clone()));
                }
            }
        }
        best
    }

    /// The eligible variable of the inequalities that is cheapest to eliminate, and whether its real shadow is exact.
    /// Exact ones come first.
    pub(crate) fn choose_variable(&self, num_variables: usize, eligible: impl Fn(Var) -> bool) -> Option<(Var, bool)> {
        let mut sides = vec![[Side::default(); 2]; num_variables];
        for (var, coefficient) in self.inequalities.iter().flat_map(|form| &form.terms) {
            let side = &mut sides[var.0][usize::from(coefficient.is_negative())];
            side.count += 1;
            side.has_non_unit |= !coefficient.is_unit();
        }
        let candidates =
            sides.iter().enumerate().filter(|(var, [low, high])| low.count + high.count > 0 && eligible(Var(*var)));
        let growth = |low: &Side, high: &Side| low.count * high.count - low.count - high.count;
        let ranked =
            candidates.map(|(var, [low, high])| (low.has_non_unit && high.has_non_unit, growth(low, high), var));
        ranked.min().map(|(inexact, _, var)| (Var(var), !inexact))
    }

    /// Removes the inequalities that mention `var`.
    pub(crate) fn take_bounds(&mut self, var: Var) -> Bounds {
        let mentions = self.inequalities.extract_if(.., |form| form.coefficient(var).is_some());
        let (upper, lower) = mentions.partition(|form| form.coefficient(var).is_some_and(Int::is_negative));
        Bounds { var, lower, upper }
    }

    /// Adds what each pair of `bounds` says about the other variables.
    pub(crate) fn add_shadow(
        &mut self,
        bounds: &Bounds,
        shadow: Shadow,
        budget: &mut Budget,
    ) -> Result<(), OutOfBudget> {
        for lower in &bounds.lower {
            for upper in &bounds.upper {
                budget.spend(lower.cost() + upper.cost())?;
                let (a, b) = (bounds.magnitude(lower), bounds.magnitude(upper));
                let mut form = lower.scaled(&b).add_scaled(upper, &a);
                if shadow == Shadow::Dark {
                    form.constant = &form.constant - &(&(&a - &Int::ONE) * &(&b - &Int::ONE));
                }
                self.inequalities.push(form);
            }
        }
        Ok(())
    }
}

/// Whether the terms of two forms are equal, or are each other's negation.
fn are_parallel(a: &Linear, b: &Linear) -> bool {
    let are_opposite = |(a, b): (&(Var, Int), &(Var, Int))| a.0 == b.0 && a.1 == -&b.1;
    a.terms == b.terms || a.terms.len() == b.terms.len() && a.terms.iter().zip(&b.terms).all(are_opposite)
}

impl Bounds {
    /// The magnitude of the variable's coefficient in `form`.
    pub(crate) fn magnitude(&self, form: &Linear) -> Int {
        form.coefficient(self.var).map_or(Int::ZERO, Int::abs)
    }
}
