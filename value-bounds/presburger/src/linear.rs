//! Sparse linear forms.

use std::{fmt, ops};

use smallvec::{SmallVec, smallvec};

use crate::Int;

/// A variable of a [`System`](crate::System), by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize);

/// A value for each variable of a system.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Point(pub Vec<Int>);

pub(crate) type Terms = SmallVec<[(Var, Int); 2]>;

/// A sum of multiples of variables, plus a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// Ascending by variable, with no zero coefficient.
    pub(crate) terms: Terms,
    pub(crate) constant: Int,
}

impl Linear {
    /// The sum of `terms`, which may repeat variables, and `constant`.
    pub fn new(terms: impl IntoIterator<Item = (Var, i64)>, constant: i64) -> Self {
        terms.into_iter().fold(constant.into(), |sum, (var, factor)| sum.add_scaled(&var.into(), &factor.into()))
    }

    /// The variables that occur, ascending, with their coefficients.
    pub fn terms(&self) -> &[(Var, Int)] {
        &self.terms
    }

    /// The constant term.
    pub fn constant(&self) -> &Int {
        &self.constant
    }

    /// The value, if no variable occurs.
    pub fn as_constant(&self) -> Option<&Int> {
        self.terms.is_empty().then_some(&self.constant)
    }

    /// The coefficient of `var`, if it occurs.
    pub fn coefficient(&self, var: Var) -> Option<&Int> {
        self.terms.binary_search_by_key(&var, |term| term.0).ok().map(|at| &self.terms[at].1)
    }

    /// The value at `point`.
    pub fn evaluate(&self, point: &Point) -> Int {
        self.terms.iter().fold(self.constant.clone(), |sum, (var, factor)| &sum + &(factor * &point.0[var.0]))
    }

    /// `self * factor`.
    pub fn scaled(&self, factor: &Int) -> Self {
        self.map_coefficients(|coefficient| coefficient * factor)
    }

    /// `self + other * factor`.
    pub fn add_scaled(&self, other: &Self, factor: &Int) -> Self {
        // Most sums start from a constant, or add one.
        if self.terms.is_empty() && *factor == Int::ONE || other.terms.is_empty() {
            let terms = if other.terms.is_empty() { &self.terms } else { &other.terms };
            return Self { terms: terms.clone(), constant: &self.constant + &(&other.constant * factor) };
        }
        let mut terms = Terms::new();
        let mut own = self.terms.iter().peekable();
        for (var, coefficient) in &other.terms {
            while let Some(term) = own.next_if(|term| term.0 < *var) {
                terms.push(term.clone());
            }
            let base = own.next_if(|term| term.0 == *var).map_or(Int::ZERO, |term| term.1.clone());
            let sum = &base + &(coefficient * factor);
            if !sum.is_zero() {
                terms.push((*var, sum));
            }
        }
        terms.extend(own.cloned());
        Self { terms, constant: &self.constant + &(&other.constant * factor) }
    }

    /// The form with `var` left out.
    pub fn without(&self, var: Var) -> Self {
        Self {
            terms: self.terms.iter().filter(|term| term.0 != var).cloned().collect(),
            constant: self.constant.clone(),
        }
    }

    /// Replaces `var` by `value`, which may mention it.
    pub fn substitute(&mut self, var: Var, value: &Self) {
        if let Some(factor) = self.coefficient(var) {
            *self = self.without(var).add_scaled(value, factor);
        }
    }

    /// Applies `change` to every coefficient and to the constant.
    pub(crate) fn map_coefficients(&self, change: impl Fn(&Int) -> Int) -> Self {
        let terms = self.terms.iter().map(|(var, factor)| (*var, change(factor))).filter(|term| !term.1.is_zero());
        Self { terms: terms.collect(), constant: change(&self.constant) }
    }

    /// The greatest common divisor of the variables' coefficients.
    pub(crate) fn content(&self) -> Int {
        if self.terms.iter().any(|term| term.1.is_unit()) {
            return Int::ONE;
        }
        self.terms.iter().fold(Int::ZERO, |gcd, term| gcd.gcd(&term.1))
    }

    /// The budget that one pass over the form takes.
    pub(crate) fn cost(&self) -> usize {
        self.terms.iter().map(|term| term.1.words()).sum::<usize>() + self.constant.words()
    }

    /// Displays the form with `name` giving the name of each variable.
    pub fn display_with<N: fmt::Display>(&self, name: impl Fn(Var) -> N) -> String {
        let mut text = String::new();
        let constant = (self.terms.is_empty() || !self.constant.is_zero()).then_some((None, &self.constant));
        for (var, factor) in self.terms.iter().map(|(var, factor)| (Some(*var), factor)).chain(constant) {
            text += match (text.is_empty(), factor.is_negative()) {
                (true, true) => "-",
                (true, false) => "",
                (false, true) => " - ",
                (false, false) => " + ",
            };
            text += &match var {
                Some(var) if factor.is_unit() => name(var).to_string(),
                Some(var) => format!("{} * {}", factor.abs(), name(var)),
                None => factor.abs().to_string(),
            };
        }
        text
    }
}

impl fmt::Display for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.display_with(|var| format!("x{}", var.0)))
    }
}

impl From<Var> for Linear {
    fn from(var: Var) -> Self {
        Self { terms: smallvec![(var, Int::ONE)], constant: Int::ZERO }
    }
}

impl From<Int> for Linear {
    fn from(constant: Int) -> Self {
        Self { terms: Terms::new(), constant }
    }
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Int::from(constant).into()
    }
}

impl From<&Linear> for Linear {
    fn from(form: &Linear) -> Self {
        form.clone()
    }
}

macro_rules! operators {
    ($($receiver:ty),*) => {$(
        impl<Rhs: Into<Linear>> ops::Add<Rhs> for $receiver {
            type Output = Linear;
            fn add(self, rhs: Rhs) -> Linear {
                self.add_scaled(&rhs.into(), &Int::ONE)
            }
        }

        impl<Rhs: Into<Linear>> ops::Sub<Rhs> for $receiver {
            type Output = Linear;
            fn sub(self, rhs: Rhs) -> Linear {
                self.add_scaled(&rhs.into(), &Int::from(-1))
            }
        }

        impl ops::Mul<i64> for $receiver {
            type Output = Linear;
            fn mul(self, factor: i64) -> Linear {
                self.scaled(&factor.into())
            }
        }

        impl ops::Neg for $receiver {
            type Output = Linear;
            fn neg(self) -> Linear {
                self * -1
            }
        }
    )*};
}
operators!(Linear, &Linear);
