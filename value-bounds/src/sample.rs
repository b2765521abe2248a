//! Made-up runs of the program that obey every fact. One that breaks a claim shows that no search can prove it, and
//! finding that out exactly is what takes longest.

use std::hash::BuildHasher;

use purlin_ir::affine::{BinaryKind, floor_div};
use purlin_presburger::{Linear, Var};
use rustc_hash::FxBuildHasher;

use crate::graph::{Graph, Operation};
use crate::implication::Implication;
use crate::interval::Interval;

/// For each run, the least value and the number of values of a quantity that nothing determines. The last runs start
/// just below the greatest integer, and wrap around to the least, since that is where sums overflow.
const SPREADS: [(i64, u64); 12] = [
    (0, 2),
    (1, 4),
    (1, 16),
    (1, 64),
    (1, 1 << 10),
    (1, 1 << 20),
    (-8, 32),
    (-512, 2048),
    (i64::MAX, 1),
    (i64::MIN, 1),
    (i64::MAX - 1, 4),
    (i64::MAX - 3, 8),
];

/// A node's value in each run; [`MISSING`] if the run cannot compute it.
type Values = [i64; SPREADS.len()];

/// A value that is rare enough to give up.
const MISSING: i64 = i64::MIN / 3;

#[derive(Default)]
pub(crate) struct Samples {
    /// Nodes with all their facts and no values yet, each after its inputs.
    pub pending: Vec<Var>,
    values: Vec<Values>,
}

impl Graph {
    /// Whether `form` is negative in one of the runs in which all `facts` hold.
    pub fn is_seen_negative(&mut self, form: &Linear, facts: &[&Implication]) -> bool {
        self.samples.values.resize(self.nodes.len(), [MISSING; SPREADS.len()]);
        for var in std::mem::take(&mut self.samples.pending) {
            self.samples.values[var.0] = std::array::from_fn(|run| self.choose(var, run).unwrap_or(MISSING));
        }
        let is_negative = |run: usize| self.evaluate_wide(form, None, run).is_some_and(i128::is_negative);
        (0..SPREADS.len()).any(|run| is_negative(run) && facts.iter().all(|fact| self.holds(fact, run)))
    }

    fn holds(&self, fact: &Implication, run: usize) -> bool {
        let sign = |form: &Linear| self.evaluate_wide(form, None, run).map(i128::is_negative);
        sign(&fact.row) == Some(false) || fact.premises.iter().any(|premise| sign(premise) == Some(true))
    }

    /// The value of a form in a run, without the term of `except`.
    fn evaluate_wide(&self, form: &Linear, except: Option<Var>, run: usize) -> Option<i128> {
        let mut sum = form.constant().to_i128()?;
        for (var, factor) in form.terms().iter().filter(|(var, _)| Some(*var) != except) {
            let value = Some(self.samples.values[var.0][run]).filter(|&value| value != MISSING)?;
            sum = sum.checked_add(i128::from(value) * i128::from(factor.to_i64()?))?;
        }
        Some(sum)
    }

    fn evaluate(&self, form: &Linear, except: Option<Var>, run: usize) -> Option<i64> {
        self.evaluate_wide(form, except, run)?.try_into().ok()
    }

    /// A value that all facts of a node allow, given the values of its inputs.
    fn choose(&self, var: Var, run: usize) -> Option<i64> {
        let (node, value) = (&self.nodes[var.0], |form: &Linear| self.evaluate(form, None, run));
        let [least, most] = node.machine.unwrap_or([i64::MIN, i64::MAX]);
        let mut allowed = node.summary.range.meet(Interval { low: Some(least), high: Some(most) });
        let bounds = node.conditional.iter().flat_map(|conditional| &conditional.bounds);
        let applies =
            |bound: &&Implication| bound.premises.iter().all(|premise| value(premise).is_none_or(|it| it >= 0));
        for row in node.rows.iter().chain(bounds.filter(applies).map(|bound| &bound.row)) {
            let (factor, rest) = (row.coefficient(var)?.to_i64()?, self.evaluate(row, Some(var), run)?);
            // A limit that overflows is missing from the interval, and the value must not pass it unseen.
            allowed = allowed.meet(Some(Interval::solutions(factor, rest)).filter(|limit| *limit != Interval::ALL)?);
        }
        if let Some((_, form)) = &node.equal {
            allowed = allowed.meet(Interval::point(value(form)?));
        }
        if let Some(equality) = node.open_equality() {
            let exact = self.evaluate_wide(&equality.form, None, run)?;
            let least = i128::from(least);
            let wrapped = exact.checked_sub(least)?.rem_euclid(-2 * least) + least;
            if equality.wraps || equality.halves.iter().all(|half| half.premises.iter().all(|it| value(it) >= Some(0)))
            {
                allowed = allowed.meet(Interval::point(wrapped as i64));
            }
        }
        if let Some(operation) = &node.operation {
            allowed = allowed.meet(Interval::point(self.compute(operation, run)?));
        }
        let random = FxBuildHasher.hash_one(FxBuildHasher.hash_one((var, run)));
        if node.cases.is_empty() {
            let (least, count) = SPREADS[run];
            return allowed.nearest_to(least.wrapping_add((random % count) as i64));
        }
        let (first, count) = (random as usize % node.cases.len(), node.cases.len());
        let is_taken =
            |&case: &usize| node.case_facts.get(case).into_iter().flatten().all(|fact| self.holds(fact, run));
        let taken = (first..count).chain(0..first).filter(is_taken);
        taken.filter_map(|case| value(&node.cases[case])).find(|&case| allowed.nearest_to(case) == Some(case))
    }

    fn compute(&self, (kind, lhs, rhs): &Operation, run: usize) -> Option<i64> {
        match (kind, self.evaluate(lhs, None, run)?, self.evaluate(rhs, None, run)?) {
            (BinaryKind::Mul, lhs, rhs) => lhs.checked_mul(rhs),
            (BinaryKind::FloorDiv, lhs, rhs @ 1..) => floor_div(lhs, rhs),
            (BinaryKind::Mod, lhs, rhs @ 1..) => Some(lhs.rem_euclid(rhs)),
            _ => None,
        }
    }
}
