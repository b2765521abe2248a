//! The questions that can be asked at a place.

use std::fmt::Write;

use purlin_ir::Ir;
use purlin_presburger::{Linear, Var};

use crate::condition::CONDITION_PARTS;
use crate::graph::Graph;
use crate::implication::Implication;
use crate::known::{Known, Mark};
use crate::solve::Neighbourhood;
use crate::{Comparison, Condition, Quantity, Side, Term};

/// A place in a program, with the conditions that hold there. An answer is proven, or it is `None`.
///
/// The values in a question must be available at the place. Where the conditions cannot all hold, any answer is right.
pub struct Place<'a> {
    pub(crate) ir: &'a Ir,
    pub(crate) graph: &'a mut Graph,
    pub(crate) known: &'a mut Known,
    /// What was known before the caller's assumptions.
    start: Mark,
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.known.pop_to(self.start);
    }
}

impl<'a> Place<'a> {
    pub(crate) fn new(ir: &'a Ir, graph: &'a mut Graph, known: &'a mut Known) -> Self {
        Self { ir, graph, start: known.mark(), known }
    }

    /// The same place, where the caller knows one more thing.
    pub fn assuming(self, condition: Condition) -> Self {
        self.known.assume(self.ir, self.graph, &condition.conjuncts(self.ir));
        self
    }

    /// The form of a term, with all that it depends on summarized.
    pub(crate) fn prepare(&mut self, term: &Term) -> Linear {
        let form = self.graph.form_of_term(self.ir, term);
        self.graph.explore(self.ir, &form);
        form
    }

    /// The tightest constant bound that can be proven. That an index fits in 64 bits does not count as one.
    pub fn constant_bound(&mut self, term: impl Into<Term>, side: Side) -> Option<i64> {
        let term = term.into();
        let form = self.prepare(&term);
        let bound = match side {
            Side::Lower => self.graph.upper_bound(self.known, &-form).and_then(i64::checked_neg),
            Side::Upper => self.graph.upper_bound(self.known, &form),
            Side::Exact => self.graph.upper_bound(self.known, &form).filter(|&most| self.shows(&(&form - most))),
        };
        tracing::debug!(target: "value-bounds", term = self.spell(&term), ?side, ?bound, "constant bound");
        bound
    }

    /// Whether the comparison always holds or never holds; `None` if neither is proven.
    pub fn compare(&mut self, lhs: impl Into<Term>, comparison: Comparison, rhs: impl Into<Term>) -> Option<bool> {
        let (lhs, rhs) = (lhs.into(), rhs.into());
        if self.proves(lhs.clone(), comparison, rhs.clone()) {
            return Some(true);
        }
        let opposites: &[_] = match comparison {
            Comparison::Lt => &[Comparison::Ge],
            Comparison::Le => &[Comparison::Gt],
            Comparison::Eq => &[Comparison::Lt, Comparison::Gt],
            Comparison::Ge => &[Comparison::Lt],
            Comparison::Gt => &[Comparison::Le],
        };
        let is_refuted = opposites.iter().any(|&opposite| self.proves(lhs.clone(), opposite, rhs.clone()));
        let differs = Condition::Compare(purlin_ir::number::IntComparison::Ne, lhs, rhs);
        (is_refuted || comparison == Comparison::Eq && self.known.has_facts() && self.holds(&differs)).then_some(false)
    }

    /// Whether the comparison is proven to hold. This is half the work of [`compare`](Self::compare).
    pub fn proves(&mut self, lhs: impl Into<Term>, comparison: Comparison, rhs: impl Into<Term>) -> bool {
        let difference = lhs.into().zip(rhs, |lhs, rhs| lhs - rhs);
        let form = self.prepare(&difference);
        let is_proven = match comparison {
            Comparison::Lt => self.shows(&(-form - 1)),
            Comparison::Le => self.shows(&-form),
            Comparison::Eq => self.shows(&-&form) && self.shows(&form),
            Comparison::Ge => self.shows(&form),
            Comparison::Gt => self.shows(&(form - 1)),
        };
        tracing::debug!(target: "value-bounds", difference = self.spell(&difference), ?comparison, is_proven, "compare");
        is_proven
    }

    /// Whether the condition always holds or never holds; `None` if neither is proven.
    pub fn decide(&mut self, condition: &Condition) -> Option<bool> {
        if self.holds(condition) { Some(true) } else { self.holds(&condition.clone().negated()).then_some(false) }
    }

    /// Whether the condition is proven to hold. This is half the work of [`decide`](Self::decide).
    pub fn holds(&mut self, condition: &Condition) -> bool {
        let is_proven = self.holds_counting(condition, &mut 0);
        tracing::debug!(target: "value-bounds", ?condition, is_proven, "condition");
        is_proven
    }

    fn holds_counting(&mut self, condition: &Condition, booleans: &mut usize) -> bool {
        match condition {
            Condition::All(parts) => parts.iter().all(|part| self.holds_counting(part, booleans)),
            Condition::Any(parts) => parts.iter().any(|part| self.holds_counting(part, booleans)),
            &Condition::Is(boolean, wanted) => {
                if let Some(value) = self.known.boolean(boolean).or_else(|| boolean.constant(self.ir)?.as_bool()) {
                    return value == wanted;
                }
                *booleans += 1;
                let meaning = Condition::behind(self.ir, boolean, wanted).filter(|_| CONDITION_PARTS.allows(*booleans));
                meaning.is_some_and(|meaning| self.holds_counting(&meaning, booleans))
            }
            Condition::Compare(comparison, lhs, rhs) => {
                let claims = self.graph.implications_of(self.ir, *comparison, lhs, rhs);
                claims.iter().flat_map(Implication::forms).for_each(|form| self.graph.explore(self.ir, form));
                claims.iter().all(|claim| self.shows_implication(claim))
            }
        }
    }

    fn shows_implication(&mut self, claim: &Implication) -> bool {
        if claim.premises.iter().any(|premise| self.graph.is_evident(&(-premise - 1))) {
            return true;
        }
        let before = self.known.mark();
        claim.premises.iter().for_each(|premise| self.known.push(self.graph, Implication::always(premise.clone())));
        let is_shown = self.shows(&claim.row);
        self.known.pop_to(before);
        // A premise that cannot hold here makes the claim true, whatever its row.
        is_shown || claim.premises.iter().any(|premise| self.shows(&(-premise - 1)))
    }

    fn shows(&mut self, form: &Linear) -> bool {
        self.graph.proves(self.known, form)
    }

    /// A term for people, with what each of its symbols stands for.
    fn spell(&self, term: &Term) -> String {
        let inputs = term.inputs.iter().enumerate();
        let legend: String =
            inputs.map(|(symbol, &input)| format!(", s{symbol} = {}", spell(self.ir, input))).collect();
        format!("{}{legend}", term.expr)
    }

    /// The facts that questions about a term start from, as text for people: what each unknown is, and then the
    /// constraints.
    pub fn explain(&mut self, term: impl Into<Term>) -> String {
        let form = self.prepare(&term.into());
        let (facts, target) = Neighbourhood::around(self.graph, self.known, &form, None);
        let mut text = format!("the term is {target}\n");
        for (unknown, node) in facts.nodes.iter().enumerate() {
            let node = &self.graph.nodes[node.0];
            let what =
                node.quantity.map_or_else(|| "a part of an expression".to_owned(), |quantity| spell(self.ir, quantity));
            let choice =
                if node.cases.is_empty() { String::new() } else { format!(", one of {} cases", node.cases.len()) };
            _ = writeln!(text, "{} is {what}{choice}", Linear::from(Var(unknown)));
        }
        text + &facts.system.to_string()
    }
}

fn spell(ir: &Ir, quantity: Quantity) -> String {
    let value = quantity.value();
    let role = if value.defining_op(ir).is_some() { "result" } else { "argument" };
    let name = format!("{role} {} of '{}'", value.position(ir), value.owner_op(ir).map_or("?", |op| op.name(ir)));
    if let Quantity::Size(_, dim) = quantity { format!("size {dim} of {name}") } else { name }
}
