//! Short proofs that a form is not negative, each step of which subtracts one fact from it.
//!
//! ```mlir
//! scf.if %i_is_below_n {                  // n - i - 1 >= 0
//!   %next = arith.addi %i, %c1 : index    // is MAX - i - 1 >= 0 ?
//! }
//! ```
//!
//! Subtracting the condition leaves `MAX - n`, which is evident. Nearly all bounds checks end in this way, at a
//! hundredth of the cost of an exact system.

use purlin_ir::Limit;
use purlin_presburger::{Int, Linear, Var};

use crate::graph::Graph;
use crate::known::Known;

/// The steps that one search for a short proof tries. Past it, the question goes to exact reasoning.
const STEPS: Limit = Limit::new("short-proof-steps", 96);
/// No short proof is deeper than this.
const DEPTH: usize = 5;

/// Forms that, if none is negative, show the same of some goal. The last is what is left of the goal.
pub(crate) type Subgoals = Vec<Linear>;

/// What must not be negative for `goal` not to be, given that `row` is not. `exact_row` is the row over atoms, and
/// must bound `atom` from the side that the goal needs.
pub(crate) fn eliminate(goal: &Linear, atom: Var, row: &Linear, exact_row: &Linear) -> Option<Linear> {
    let (wanted, offered) = (goal.coefficient(atom)?, exact_row.coefficient(atom)?);
    if wanted.is_negative() != offered.is_negative() {
        return None;
    }
    // A multiple of the goal that is above the negative of the factor is not negative.
    let factor = offered.abs();
    Some(goal.scaled(&factor).add_scaled(row, &-&wanted.abs()) + Linear::from(&factor - &Int::ONE))
}

pub(crate) struct ShortProof<'a> {
    graph: &'a mut Graph,
    known: &'a Known,
    follows_chains: bool,
    steps: usize,
}

impl<'a> ShortProof<'a> {
    /// With `follows_chains`, what is left of a goal may also follow from definitions alone, at any length.
    pub fn new(graph: &'a mut Graph, known: &'a Known, follows_chains: bool) -> Self {
        Self { graph, known, follows_chains, steps: 0 }
    }

    /// Whether `goal` is found not to be negative.
    pub fn shows(&mut self, goal: &Linear) -> bool {
        self.steps = 0;
        self.graph.is_evident(goal) || self.search(goal, DEPTH)
    }

    fn search(&mut self, goal: &Linear, depth: usize) -> bool {
        let goal = self.graph.exact_of(goal);
        if self.follows_chains && self.graph.follows_by_chain(&goal) {
            return true;
        }
        if depth == 0 || !STEPS.allows(self.steps) {
            return false;
        }
        let mut ways = self.ways_to_show(&goal);
        self.steps += ways.len();
        for subgoals in &mut ways {
            subgoals.retain(|subgoal| !self.graph.is_evident(subgoal));
            if subgoals.is_empty() {
                return true;
            }
        }
        ways.sort_by_key(|subgoals| subgoals.iter().map(|subgoal| subgoal.terms().len()).sum::<usize>());
        ways.iter().any(|subgoals| subgoals.iter().rev().all(|subgoal| self.search(subgoal, depth - 1)))
    }

    fn ways_to_show(&self, goal: &Linear) -> Vec<Subgoals> {
        let mut ways = Vec::new();
        let mut used = Vec::new();
        for &(atom, _) in goal.terms() {
            for (number, fact) in self.known.parallel_to(goal).chain(self.known.about(atom)) {
                let Some(rest) = eliminate(goal, atom, &fact.implication.row, &fact.exact) else { continue };
                if !used.contains(&number) {
                    used.push(number);
                    ways.push(fact.implication.premises.iter().cloned().chain([rest]).collect());
                }
            }
        }
        ways.extend(self.graph.ways_by_definition(goal));
        ways
    }
}

impl Graph {
    /// The ways to replace the atom of `goal` that is defined last by what defines it.
    pub fn ways_by_definition(&self, goal: &Linear) -> Vec<Subgoals> {
        let atoms = goal.terms().iter().map(|term| term.0);
        let Some(atom) = atoms.max_by_key(|atom| (self.nodes[atom.0].depth, *atom)) else { return Vec::new() };
        let (node, own) = (&self.nodes[atom.0], Linear::from(atom));
        let step = |row: &Linear| eliminate(goal, atom, row, row);
        let mut ways: Vec<Subgoals> = node.rows.iter().filter_map(step).map(|rest| vec![rest]).collect();
        let replaced = |by: &Linear| {
            let mut rest = goal.clone();
            rest.substitute(atom, by);
            rest
        };
        ways.extend(node.equal.iter().map(|(_, form)| vec![replaced(form)]));
        for implication in node.implications() {
            let rest = step(&implication.row);
            ways.extend(rest.map(|rest| implication.premises.iter().cloned().chain([rest]).collect()));
        }
        if !node.cases.is_empty() {
            ways.push(node.cases.iter().map(replaced).collect());
        }
        let range = node.summary.range;
        let ends = range.low.map(|low| &own - low).into_iter().chain(range.high.map(|high| Linear::from(high) - &own));
        ways.extend(ends.filter_map(|row| step(&row)).map(|rest| vec![rest]));
        ways
    }
}
