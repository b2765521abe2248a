//! The facts that hold at the place of a question, as a stack that is indexed by what each fact mentions.

use purlin_ir::{Ir, Limit, Value};
use purlin_presburger::{Linear, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Condition;
use crate::graph::Graph;
use crate::implication::Implication;

/// The latest conditions on one value that a proof tries. Past it, only a condition on exactly the same terms counts.
const FACTS_PER_VALUE: Limit = Limit::new("conditions-per-value", 8);

pub(crate) struct Fact {
    pub implication: Implication,
    /// The row, over atoms.
    pub exact: Linear,
    /// False once its guard has been erased.
    is_live: bool,
}

/// How much was known at some moment.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    facts: usize,
    booleans: usize,
}

#[derive(Default)]
pub(crate) struct Known {
    facts: Vec<Fact>,
    by_atom: FxHashMap<Var, Vec<usize>>,
    by_terms: FxHashMap<Linear, Vec<usize>>,
    /// Each boolean whose value is known, with that value until its guard is erased.
    booleans: Vec<(Value, Option<bool>)>,
    by_boolean: FxHashMap<Value, Vec<usize>>,
    /// Every node that a fact has mentioned, also one that has been popped.
    pub mentioned: FxHashSet<Var>,
}

pub(crate) fn without_constant(form: &Linear) -> Linear {
    form - Linear::from(form.constant().clone())
}

impl Known {
    pub fn mark(&self) -> Mark {
        Mark { facts: self.facts.len(), booleans: self.booleans.len() }
    }

    pub fn has_facts(&self) -> bool {
        !self.facts.is_empty()
    }

    /// Adds a fact whose nodes have their summaries.
    pub fn push(&mut self, graph: &Graph, mut implication: Implication) {
        self.mentioned.extend(implication.forms().flat_map(Linear::terms).map(|term| term.0));
        if implication.premises.iter().any(|premise| graph.is_evident(&(-premise - 1))) {
            return;
        }
        implication.premises.retain(|premise| !graph.is_evident(premise));
        let exact = graph.exact_of(&implication.row);
        for (atom, _) in exact.terms() {
            self.by_atom.entry(*atom).or_default().push(self.facts.len());
        }
        self.by_terms.entry(without_constant(&exact)).or_default().push(self.facts.len());
        self.facts.push(Fact { implication, exact, is_live: true });
    }

    /// Adds the facts of some comparisons and booleans.
    pub fn assume(&mut self, ir: &Ir, graph: &mut Graph, conjuncts: &[Condition]) {
        for conjunct in conjuncts {
            if let Condition::Is(boolean, holds) = *conjunct {
                self.by_boolean.entry(boolean).or_default().push(self.booleans.len());
                self.booleans.push((boolean, Some(holds)));
            }
        }
        for implication in graph.implications_of_all(ir, conjuncts) {
            implication.forms().for_each(|form| graph.explore(ir, form));
            self.push(graph, implication);
        }
    }

    /// Forgets all that was added after a mark.
    pub fn pop_to(&mut self, mark: Mark) {
        for fact in self.facts.drain(mark.facts..) {
            for (atom, _) in fact.exact.terms() {
                self.by_atom.get_mut(atom).and_then(Vec::pop);
            }
            self.by_terms.get_mut(&without_constant(&fact.exact)).and_then(Vec::pop);
        }
        for (boolean, _) in self.booleans.drain(mark.booleans..) {
            self.by_boolean.get_mut(&boolean).and_then(Vec::pop);
        }
    }

    /// Withdraws what was added between two marks, and keeps what came later.
    pub fn withdraw(&mut self, from: Mark, to: Mark) {
        self.facts[from.facts..to.facts].iter_mut().for_each(|fact| fact.is_live = false);
        self.booleans[from.booleans..to.booleans].iter_mut().for_each(|(_, holds)| *holds = None);
    }

    pub fn implication(&self, number: usize) -> &Implication {
        &self.facts[number].implication
    }

    pub fn boolean(&self, boolean: Value) -> Option<bool> {
        self.booleans[*self.by_boolean.get(&boolean)?.last()?].1
    }

    /// The latest facts that mention an atom, each with its number.
    pub fn about(&self, atom: Var) -> impl Iterator<Item = (usize, &Fact)> {
        self.latest(self.by_atom.get(&atom))
    }

    /// The latest facts that differ from a form over atoms only by a constant.
    pub fn parallel_to(&self, exact: &Linear) -> impl Iterator<Item = (usize, &Fact)> + use<'_> {
        self.latest(self.has_facts().then(|| self.by_terms.get(&without_constant(exact))).flatten())
    }

    fn latest<'a>(&'a self, numbers: Option<&'a Vec<usize>>) -> impl Iterator<Item = (usize, &'a Fact)> {
        let latest = FACTS_PER_VALUE.take(numbers.into_iter().flatten().rev());
        latest.map(|&number| (number, &self.facts[number])).filter(|(_, fact)| fact.is_live)
    }
}
