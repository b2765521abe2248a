//! The third step: exact reasoning on the facts nearest to a question.

use std::collections::VecDeque;

use purlin_presburger::{Budget, Extremum, Int, Linear, OutOfBudget, Point, System, Var};
use rustc_hash::FxHashMap;

use crate::graph::Graph;
use crate::interval::Interval;

/// How many nodes contribute all their facts. Those farther from the question contribute their summaries.
const MAX_NODES: usize = 24;
/// The work that one question may take.
const BUDGET: u64 = 50_000;

/// A system that grows outwards from a question.
#[derive(Clone)]
pub(crate) struct Neighbourhood<'g> {
    graph: &'g Graph,
    /// If set, equalities are not substituted, and the nodes that it accepts contribute no facts.
    stop: Option<&'g dyn Fn(Var) -> bool>,
    pub system: System,
    /// The node behind each unknown of the system.
    pub nodes: Vec<Var>,
    unknowns: FxHashMap<Var, Var>,
    frontier: VecDeque<Var>,
    remaining: usize,
    /// The nodes with cases that have not been split on.
    choices: Vec<Var>,
}

impl<'g> Neighbourhood<'g> {
    /// The facts around `form`, and `form` over the system's unknowns.
    pub fn around(graph: &'g Graph, form: &Linear, stop: Option<&'g dyn Fn(Var) -> bool>) -> (Self, Linear) {
        let (system, nodes, unknowns, frontier, choices) = Default::default();
        let remaining = if stop.is_some() { 16 * MAX_NODES } else { MAX_NODES };
        let mut this = Self { graph, stop, system, nodes, unknowns, frontier, remaining, choices };
        let target = this.include(form);
        (this, target)
    }

    /// Adds the facts around a form that the program has computed.
    fn include(&mut self, form: &Linear) -> Linear {
        let translated = self.translate(form);
        for (var, _) in form.terms() {
            self.confine(&(*var).into(), self.graph.nodes[var.0].summary.range);
        }
        while let Some(var) = self.frontier.pop_front() {
            self.add_facts(var);
        }
        translated
    }

    fn translate(&mut self, form: &Linear) -> Linear {
        let form = if self.stop.is_some() { form.clone() } else { self.graph.exact_of(form) };
        form.terms().iter().fold(form.constant().clone().into(), |sum: Linear, (node, factor)| {
            let unknown = *self.unknowns.entry(*node).or_insert_with(|| {
                self.nodes.push(*node);
                self.frontier.push_back(*node);
                self.system.add_variable()
            });
            sum.add_scaled(&unknown.into(), factor)
        })
    }

    fn confine(&mut self, form: &Linear, range: Interval) {
        let form = self.translate(form);
        range.low.into_iter().for_each(|low| self.system.require_at_most(low, &form));
        range.high.into_iter().for_each(|high| self.system.require_at_most(&form, high));
    }

    fn add_facts(&mut self, var: Var) {
        let (node, own) = (&self.graph.nodes[var.0], Linear::from(var));
        if self.stop.is_some_and(|stop| stop(var)) {
            return;
        }
        self.confine(&own, node.summary.range);
        if node.summary.anchor != own {
            self.confine(&(&own - &node.summary.anchor), node.summary.offset);
        }
        if self.remaining > 0 {
            self.remaining -= 1;
            node.equal.iter().for_each(|(_, form)| self.confine(&(&own - form), Interval::point(0)));
            node.rows.iter().for_each(|row| self.confine(row, Interval { low: Some(0), high: None }));
            self.choices.extend((!node.cases.is_empty()).then_some(var));
        }
    }

    /// The value of a form at a point, if the system has all its atoms.
    fn value_at(&self, form: &Linear, point: &Point) -> Option<Int> {
        let exact = self.graph.exact_of(form);
        exact.terms().iter().try_fold(exact.constant().clone(), |sum, (node, factor)| {
            Some(&sum + &(factor * &point.0[self.unknowns.get(node)?.0]))
        })
    }

    /// A point of the system at which each choice equals one of its cases. A choice is split on only when a point
    /// breaks it.
    fn witness(self, budget: &mut Budget) -> Result<Option<Point>, OutOfBudget> {
        let mut branches = vec![self];
        while let Some(mut branch) = branches.pop() {
            let Some(point) = branch.system.sample(budget)? else { continue };
            let cases = |choice: Var| branch.graph.nodes[choice.0].cases.iter().map(move |case| case - choice);
            let is_broken = |&choice: &Var| cases(choice).all(|gap| branch.value_at(&gap, &point) != Some(Int::ZERO));
            let Some(position) = branch.choices.iter().position(is_broken) else { return Ok(Some(point)) };
            let choice = branch.choices.remove(position);
            for case in &branch.graph.nodes[choice.0].cases {
                budget.spend(branch.system.inequalities().len())?;
                let mut assumed = branch.clone();
                let (value, chosen) = (assumed.include(case), assumed.translate(&choice.into()));
                assumed.system.require_equal(value, chosen);
                branches.push(assumed);
            }
        }
        Ok(None)
    }

    fn witness_from(&self, target: &Linear, least: i64, budget: &mut Budget) -> Result<Option<Point>, OutOfBudget> {
        let mut question = self.clone();
        question.system.require_at_most(least, target);
        question.witness(budget)
    }
}

impl Graph {
    /// Whether `form <= limit` is proven.
    pub fn proves_at_most(&mut self, form: &Linear, limit: i64) -> bool {
        let range = self.range_of(form);
        if range.high.is_some_and(|high| high <= limit) {
            return true;
        }
        if range.low > Some(limit) || self.is_seen_above(form, limit) {
            return false;
        }
        let (facts, target) = Neighbourhood::around(self, form, None);
        facts.witness_from(&target, limit + 1, &mut Budget::new(BUDGET)) == Ok(None)
    }

    /// The least constant that `form` is proven not to exceed.
    pub fn upper_bound(&self, form: &Linear) -> Option<i64> {
        let range = self.range_of(form);
        if range.as_point().is_some() {
            return range.high;
        }
        let ((facts, target), budget) = (Neighbourhood::around(self, form, None), &mut Budget::new(BUDGET));
        let relaxed = facts.system.maximum(&target, budget).as_ref().ok().and_then(Extremum::to_i64);
        let mut limit = range.high.into_iter().chain(relaxed).min()?;
        // The limit is usually reached. If it is not, ever larger steps down find a value that is, and then halve.
        let (mut reached, mut stride) = (None, 0);
        while reached < Some(limit) {
            let guess = reached
                .map_or(limit.saturating_sub(stride), |reached: i64| limit - (limit.abs_diff(reached) / 2) as i64);
            match facts.witness_from(&target, guess, budget) {
                Ok(Some(_)) => reached = Some(guess),
                Ok(None) if guess > range.low.unwrap_or(i64::MIN) => {
                    (limit, stride) = (guess - 1, stride.saturating_mul(4) | 1)
                }
                Ok(None) if stride > 0 => stride = 0,
                _ => break,
            }
        }
        Some(limit)
    }
}
