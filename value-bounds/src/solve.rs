//! The last step: exact reasoning on the facts nearest to a question.

use std::collections::VecDeque;

use purlin_ir::Limit;
use purlin_presburger::{Budget, Extremum, Int, Linear, OutOfBudget, Point, System, Var};
use rustc_hash::FxHashMap;

use crate::graph::Graph;
use crate::implication::Implication;
use crate::interval::Interval;
use crate::known::Known;
use crate::steps::ShortProof;
use crate::wrapping::LARGEST_GIVEN_SIZE;

/// The values, and the conditions, that give all their facts to one exact question. Past it, values give only their
/// ranges.
const NEAREST_FACTS: Limit = Limit::new("exact-bounds-values", 24);
/// The steps of one exact question about bounds. Past it, the answer is "unknown".
const EXACT_STEPS: Limit = Limit::new("exact-bounds-steps", 50_000);

/// A system that grows outwards from a question.
#[derive(Clone)]
pub(crate) struct Neighbourhood<'g> {
    graph: &'g Graph,
    known: &'g Known,
    /// If set, equalities are not substituted, and the nodes that it accepts contribute no definitions.
    stop: Option<&'g dyn Fn(Var) -> bool>,
    pub system: System,
    /// The node behind each unknown of the system.
    pub nodes: Vec<Var>,
    unknowns: FxHashMap<Var, Var>,
    frontier: VecDeque<Var>,
    defined_count: usize,
    /// The numbers of the known facts that have been added.
    conditions: Vec<usize>,
    /// The nodes with cases that have not been split on.
    choices: Vec<Var>,
    /// The implications, over unknowns, that have not been split on.
    implications: Vec<Implication>,
    /// The nodes that the facts mention, and how many of them are confined to their types.
    mentioned: Vec<Var>,
    confined_count: usize,
    may_wrap: bool,
}

impl<'g> Neighbourhood<'g> {
    /// The facts around `form`, and `form` over the system's unknowns.
    pub fn around(
        graph: &'g Graph,
        known: &'g Known,
        form: &Linear,
        stop: Option<&'g dyn Fn(Var) -> bool>,
    ) -> (Self, Linear) {
        let mut this = Self {
            graph,
            known,
            stop,
            system: System::default(),
            nodes: Vec::new(),
            unknowns: FxHashMap::default(),
            frontier: VecDeque::new(),
            defined_count: 0,
            conditions: Vec::new(),
            choices: Vec::new(),
            implications: Vec::new(),
            mentioned: Vec::new(),
            confined_count: 0,
            may_wrap: false,
        };
        let target = this.include(form);
        (this, target)
    }

    /// Adds the facts around a form that the program has computed.
    fn include(&mut self, form: &Linear) -> Linear {
        let translated = self.translate(form);
        for (var, _) in form.terms() {
            self.confine(&(*var).into(), self.graph.nodes[var.0].summary.range);
        }
        loop {
            if let Some(var) = self.frontier.pop_front() {
                self.add_conditions(var);
                self.add_definition(var);
            } else if self.may_wrap && self.confined_count < self.mentioned.len() {
                // The limits of types matter only to what may wrap, and would otherwise make every bound finite.
                let var = self.mentioned[self.confined_count];
                self.confined_count += 1;
                if let Some([low, high]) = self.graph.nodes[var.0].machine {
                    self.confine(&var.into(), Interval { low: Some(low), high: Some(high) });
                }
            } else {
                return translated;
            }
        }
    }

    fn translate(&mut self, form: &Linear) -> Linear {
        let exact = if self.stop.is_some() { form.clone() } else { self.graph.exact_of(form) };
        for (node, _) in form.terms().iter().chain(exact.terms()) {
            if self.stop.is_none() && !self.mentioned.contains(node) {
                self.mentioned.push(*node);
            }
        }
        exact.terms().iter().fold(exact.constant().clone().into(), |sum: Linear, (node, factor)| {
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

    fn add_implication(&mut self, implication: &Implication) {
        let premises: Vec<Linear> = implication.premises.iter().map(|premise| self.translate(premise)).collect();
        let row = self.translate(&implication.row);
        if premises.is_empty() {
            self.system.add_inequality(row);
        } else {
            self.implications.push(Implication { premises, row });
        }
    }

    fn add_conditions(&mut self, atom: Var) {
        for (number, fact) in self.known.about(atom) {
            if !self.conditions.contains(&number) && NEAREST_FACTS.allows(self.conditions.len() + 1) {
                self.conditions.push(number);
                self.add_implication(&fact.implication);
            }
        }
    }

    fn add_definition(&mut self, var: Var) {
        let (node, own) = (&self.graph.nodes[var.0], Linear::from(var));
        if self.stop.is_some_and(|stop| stop(var)) {
            return;
        }
        self.confine(&own, node.summary.range);
        if node.summary.anchor != own {
            self.confine(&(&own - &node.summary.anchor), node.summary.offset);
        }
        // A projection substitutes no equalities, so it needs many more nodes for the same reach.
        self.defined_count += 1;
        if !NEAREST_FACTS.allows(self.defined_count.div_ceil(if self.stop.is_some() { 16 } else { 1 })) {
            return;
        }
        node.equal.iter().for_each(|(_, form)| self.confine(&(&own - form), Interval::point(0)));
        node.rows.iter().for_each(|row| self.confine(row, Interval { low: Some(0), high: None }));
        node.implications().for_each(|implication| self.add_implication(implication));
        self.choices.extend((!node.cases.is_empty()).then_some(var));
        if let (Some(form), Some([least, most])) = (node.unwrapped(), node.machine) {
            // What wraps moves by at least the number of values of its type.
            let (modulus, gap) = (Linear::from(most) - least + 1, form - &own);
            self.add_implication(&Implication::given(form - most - 1, &gap - &modulus));
            self.add_implication(&Implication::given(Linear::from(least) - 1 - form, -gap - modulus));
            self.may_wrap = self.stop.is_none();
        }
    }

    /// The value of a form at a point, if the system has all its atoms.
    fn value_at(&self, form: &Linear, point: &Point) -> Option<Int> {
        let exact = self.graph.exact_of(form);
        exact.terms().iter().try_fold(exact.constant().clone(), |sum, (node, factor)| {
            Some(&sum + &(factor * &point.0[self.unknowns.get(node)?.0]))
        })
    }

    /// Whether a node equals one of its cases at a point, and that case's facts hold there.
    fn is_chosen_at(&self, choice: Var, point: &Point) -> bool {
        let node = &self.graph.nodes[choice.0];
        let sign = |form: &Linear| self.value_at(form, point).map(|value| value.is_negative());
        let holds = |fact: &Implication| {
            sign(&fact.row) == Some(false) || fact.premises.iter().any(|premise| sign(premise) == Some(true))
        };
        node.cases.iter().enumerate().any(|(position, case)| {
            self.value_at(&(case - choice), point) == Some(Int::ZERO)
                && node.case_facts.get(position).into_iter().flatten().all(holds)
        })
    }

    /// The systems that together cover this one without `point`; `None` if the point obeys every choice and
    /// implication.
    fn split_away(mut self, point: &Point) -> Option<Vec<Self>> {
        let is_negative = |form: &Linear| form.evaluate(point).is_negative();
        let is_broken = |open: &Implication| is_negative(&open.row) && !open.premises.iter().any(is_negative);
        if let Some(position) = self.implications.iter().position(is_broken) {
            let Implication { premises, row } = self.implications.remove(position);
            let with = |row: Linear| {
                let mut branch = self.clone();
                branch.system.add_inequality(row);
                branch
            };
            return Some(premises.iter().map(|premise| -premise - 1).chain([row]).map(with).collect());
        }
        let position = self.choices.iter().position(|&choice| !self.is_chosen_at(choice, point))?;
        let choice = self.choices.remove(position);
        let node = &self.graph.nodes[choice.0];
        let taking = |(position, case): (usize, &Linear)| {
            let mut branch = self.clone();
            node.case_facts.get(position).into_iter().flatten().for_each(|fact| branch.add_implication(fact));
            let (value, chosen) = (branch.include(case), branch.translate(&choice.into()));
            branch.system.require_equal(value, chosen);
            branch
        };
        Some(node.cases.iter().enumerate().map(taking).collect())
    }

    /// A point at which `target` is at least `least`, and all facts hold. A choice or an implication is split on only
    /// when a point breaks it.
    fn witness(&self, target: &Linear, least: i64, budget: &mut Budget) -> Result<Option<Point>, OutOfBudget> {
        let mut branches = vec![self.clone()];
        branches[0].system.require_at_most(least, target);
        let mut search = || {
            while let Some(branch) = branches.pop() {
                let Some(point) = branch.system.sample(budget)? else { continue };
                let size = branch.system.inequalities().len();
                let Some(parts) = branch.split_away(&point) else { return Ok(Some(point)) };
                budget.spend(size * parts.len())?;
                branches.extend(parts);
            }
            Ok(None)
        };
        search().inspect_err(|_| EXACT_STEPS.hit())
    }
}

fn exact_budget() -> Budget {
    Budget::new(EXACT_STEPS.get() as u64)
}

impl Graph {
    /// Whether a form is proven not to be negative where the known facts hold. The cheap ways come first.
    pub fn proves(&mut self, known: &Known, form: &Linear) -> bool {
        if self.is_evident(form) {
            return true;
        }
        if self.range_of(form).high.is_some_and(|high| high < 0) {
            return false;
        }
        if !known.has_facts() && self.is_seen_negative(form, &[]) {
            return false;
        }
        if ShortProof::new(self, known, true).shows(form) {
            return true;
        }
        if known.has_facts() {
            let conditions = Neighbourhood::around(self, known, form, None).0.conditions;
            let conditions: Vec<&Implication> = conditions.iter().map(|&number| known.implication(number)).collect();
            if self.is_seen_negative(form, &conditions) {
                return false;
            }
        }
        let (facts, target) = Neighbourhood::around(self, known, form, None);
        facts.witness(&-target, 1, &mut exact_budget()) == Ok(None)
    }

    /// The least constant that `form` is proven not to exceed, unless only the limits of a type give one.
    pub fn upper_bound(&self, known: &Known, form: &Linear) -> Option<i64> {
        let range = self.range_of(form);
        if range.as_point().is_some() {
            return range.high;
        }
        let (facts, target) = Neighbourhood::around(self, known, form, None);
        let budget = &mut exact_budget();
        let relaxed = facts.system.maximum(&target, budget).as_ref().ok().and_then(Extremum::to_i64);
        let is_informative = |limit: &i64| !facts.may_wrap || *limit < LARGEST_GIVEN_SIZE / 2;
        let mut limit = range.high.into_iter().chain(relaxed.filter(is_informative)).min();
        // Cases and implications may bound what the plain system does not.
        let has_splits = !facts.implications.is_empty() || self.has_guarded_cases(&facts.choices);
        if limit.is_none() && has_splits {
            let guesses = [0, 1 << 8, 1 << 16, 1 << 32, 1 << 48].into_iter();
            limit = guesses.into_iter().find(|&guess| facts.witness(&target, guess + 1, budget) == Ok(None));
        }
        let mut limit = limit?;
        // The limit is usually reached. If it is not, ever larger steps down find a value that is, and then halve.
        let (mut reached, mut stride) = (None, 0);
        while reached < Some(limit) {
            let guess = reached
                .map_or(limit.saturating_sub(stride), |reached: i64| limit - (limit.abs_diff(reached) / 2) as i64);
            match facts.witness(&target, guess, budget) {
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

    fn has_guarded_cases(&self, choices: &[Var]) -> bool {
        choices.iter().any(|choice| !self.nodes[choice.0].case_facts.is_empty())
    }
}
