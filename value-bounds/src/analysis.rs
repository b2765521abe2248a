//! The questions that can be asked.

use std::fmt::Write;

use purlin_ir::Ir;
use purlin_presburger::{Linear, Var};

use crate::graph::Graph;
use crate::solve::Neighbourhood;
use crate::{Quantity, Term};

/// Which bound is wanted. All are closed; [`Term::plus`] opens one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// One that the term is at least.
    Lower,
    /// One that the term is at most.
    Upper,
    /// One that the term equals.
    Exact,
}

/// A relation between two terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `<`.
    Lt,
    /// `<=`.
    Le,
    /// `==`.
    Eq,
    /// `>=`.
    Ge,
    /// `>`.
    Gt,
}

/// Answers questions about one [`Ir`], and remembers what it finds until that changes. An answer holds wherever all
/// the values in the question are available.
#[derive(Default)]
pub struct Analysis {
    pub(crate) graph: Graph,
    revision: u64,
}

impl Analysis {
    /// The form of a term, with all that it depends on summarized.
    pub(crate) fn prepare(&mut self, ir: &Ir, term: &Term) -> Linear {
        if self.revision != ir.revision() {
            *self = Self { graph: Graph::default(), revision: ir.revision() };
        }
        let expr = self.graph.expr_of(ir, term);
        let form = self.graph.linearize(&expr);
        self.graph.explore(ir, &form);
        form
    }

    /// The tightest constant bound that can be proven.
    pub fn constant_bound(&mut self, ir: &Ir, term: impl Into<Term>, side: Side) -> Option<i64> {
        let form = self.prepare(ir, &term.into());
        match side {
            Side::Lower => self.graph.upper_bound(&-form)?.checked_neg(),
            Side::Upper => self.graph.upper_bound(&form),
            Side::Exact => self.graph.upper_bound(&form).filter(|&most| self.graph.proves_at_most(&(-&form + most), 0)),
        }
    }

    /// `lhs - rhs`, if that is a constant.
    pub fn difference(&mut self, ir: &Ir, lhs: impl Into<Term>, rhs: impl Into<Term>) -> Option<i64> {
        self.constant_bound(ir, lhs.into().zip(rhs, |lhs, rhs| lhs - rhs), Side::Exact)
    }

    /// Whether the comparison always holds or never holds; `None` if neither is proven.
    pub fn compare(
        &mut self,
        ir: &Ir,
        lhs: impl Into<Term>,
        comparison: Comparison,
        rhs: impl Into<Term>,
    ) -> Option<bool> {
        let form = self.prepare(ir, &lhs.into().zip(rhs, |lhs, rhs| lhs - rhs));
        if self.holds(&form, comparison) {
            return Some(true);
        }
        let opposites: &[_] = match comparison {
            Comparison::Lt => &[Comparison::Ge],
            Comparison::Le => &[Comparison::Gt],
            Comparison::Eq => &[Comparison::Lt, Comparison::Gt],
            Comparison::Ge => &[Comparison::Lt],
            Comparison::Gt => &[Comparison::Le],
        };
        opposites.iter().any(|&opposite| self.holds(&form, opposite)).then_some(false)
    }

    /// Whether the comparison is proven to hold. This is half the work of [`compare`](Self::compare).
    pub fn proves(&mut self, ir: &Ir, lhs: impl Into<Term>, comparison: Comparison, rhs: impl Into<Term>) -> bool {
        let form = self.prepare(ir, &lhs.into().zip(rhs, |lhs, rhs| lhs - rhs));
        self.holds(&form, comparison)
    }

    /// Whether `form` is proven to compare with zero in this way.
    fn holds(&mut self, form: &Linear, comparison: Comparison) -> bool {
        match comparison {
            Comparison::Lt => self.graph.proves_at_most(form, -1),
            Comparison::Le => self.graph.proves_at_most(form, 0),
            Comparison::Eq => self.holds(form, Comparison::Le) && self.holds(form, Comparison::Ge),
            Comparison::Ge => self.graph.proves_at_most(&-form, 0),
            Comparison::Gt => self.graph.proves_at_most(&-form, -1),
        }
    }

    /// The facts that questions about a term start from, as text for people: what each unknown is, and then the
    /// constraints.
    pub fn explain(&mut self, ir: &Ir, term: impl Into<Term>) -> String {
        let form = self.prepare(ir, &term.into());
        let (facts, target) = Neighbourhood::around(&self.graph, &form, None);
        let mut text = format!("the term is {target}\n");
        for (unknown, node) in facts.nodes.iter().enumerate() {
            let node = &self.graph.nodes[node.0];
            let what =
                node.quantity.map_or_else(|| "a part of an expression".to_owned(), |quantity| spell(ir, quantity));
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
