//! Made-up runs of the program that obey every fact. One that breaks a claim shows that no search can prove it, and
//! finding that out exactly is what takes longest.

use std::hash::BuildHasher;

use purlin_ir::affine::{BinaryKind, floor_div};
use purlin_presburger::{Linear, Var};
use rustc_hash::FxBuildHasher;

use crate::graph::{Graph, Operation};
use crate::interval::Interval;

/// For each run, the least value and the number of values of a quantity that nothing determines.
const SPREADS: [(i64, u64); 8] = [(0, 2), (1, 4), (1, 16), (1, 64), (1, 1 << 10), (1, 1 << 20), (-8, 32), (-512, 2048)];

/// A node's value in each run; `None` if the run cannot compute it.
type Values = [Option<i64>; SPREADS.len()];

#[derive(Default)]
pub(crate) struct Samples {
    /// Nodes with all their facts and no values yet, each after its inputs.
    pub pending: Vec<Var>,
    values: Vec<Values>,
}

impl Graph {
    /// Whether `form` exceeds `limit` in one of the runs.
    pub fn is_seen_above(&mut self, form: &Linear, limit: i64) -> bool {
        self.samples.values.resize(self.nodes.len(), Values::default());
        for var in std::mem::take(&mut self.samples.pending) {
            self.samples.values[var.0] = std::array::from_fn(|run| self.choose(var, run));
        }
        (0..SPREADS.len()).any(|run| self.evaluate(form, None, run) > Some(limit))
    }

    /// The value of a form in a run, without the term of `except`.
    fn evaluate(&self, form: &Linear, except: Option<Var>, run: usize) -> Option<i64> {
        let mut terms = form.terms().iter().filter(|(var, _)| Some(*var) != except);
        terms.try_fold(form.constant().to_i64()?, |sum, (var, factor)| {
            sum.checked_add(self.samples.values[var.0][run]?.checked_mul(factor.to_i64()?)?)
        })
    }

    /// A value that all facts of a node allow, given the values of its inputs.
    fn choose(&self, var: Var, run: usize) -> Option<i64> {
        let (node, value) = (&self.nodes[var.0], |form: &Linear| self.evaluate(form, None, run));
        let mut allowed = node.summary.range;
        for row in &node.rows {
            let (factor, rest) = (row.coefficient(var)?.to_i64()?, self.evaluate(row, Some(var), run)?);
            allowed = allowed.meet(Interval::solutions(factor, rest));
        }
        if let Some((_, form)) = &node.equal {
            allowed = allowed.meet(Interval::point(value(form)?));
        }
        if let Some(operation) = &node.operation {
            allowed = allowed.meet(Interval::point(self.compute(operation, run)?));
        }
        let random = FxBuildHasher.hash_one(FxBuildHasher.hash_one((var, run)));
        if node.cases.is_empty() {
            let (least, count) = SPREADS[run];
            return allowed.nearest_to(least + (random % count) as i64);
        }
        let (later, earlier) = node.cases.split_at(random as usize % node.cases.len());
        earlier.iter().chain(later).filter_map(value).find(|&case| allowed.nearest_to(case) == Some(case))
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
