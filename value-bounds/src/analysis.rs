//! The analysis, and the questions that have no place.

use purlin_ir::{Ir, Op};

use crate::edits::Dependents;
use crate::graph::Graph;
use crate::known::{Known, Mark};
use crate::scopes::{ScopeId, Scopes};
use crate::{Place, Quantity, Term};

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

/// Answers questions about one [`Ir`], and remembers what it finds.
///
/// Its own methods give answers that hold wherever all the values in the question are available; [`Analysis::at`] also
/// uses the conditions on the way to a place. It starts afresh after any change to the IR that was not made through
/// [`Analysis::edit`].
#[derive(Default)]
#[doc(alias = "ValueBoundsConstraintSet")]
pub struct Analysis {
    pub(crate) graph: Graph,
    pub(crate) scopes: Scopes,
    /// The facts of the scopes in `entered`. The next place is usually in most of those scopes too.
    pub(crate) known: Known,
    /// The scopes around the latest place, outermost first, each with what was known before it.
    pub(crate) entered: Vec<(usize, Mark)>,
    /// The assumptions of a question that has no place.
    assumed: Known,
    pub(crate) dependents: Dependents,
    pub(crate) revision: u64,
}

impl purlin_ir::OpAnalysis for Analysis {
    fn compute(_: &Ir, _: Op) -> Self {
        Self::default()
    }
}

impl Analysis {
    /// The analysis that [`Ir::keep_analysis`] was given for an op, if nothing in that op has changed since, and else a
    /// new one. Only an isolated op holds all that the answers rest on.
    pub fn take_cached(ir: &Ir, op: Op) -> Self {
        let cached = op.has(ir, purlin_ir::Traits::ISOLATED).then(|| ir.take_analysis::<Self>(op));
        Self { revision: ir.revision(), ..cached.unwrap_or_default() }
    }

    /// An analysis for a few questions, such as those of a fold, whose cost must not grow with the function. It looks
    /// only at the values nearest to them.
    pub fn local() -> Self {
        let mut analysis = Self::default();
        analysis.graph.is_local = true;
        analysis
    }

    pub(crate) fn reset(&mut self, ir: &Ir) {
        *self = if self.graph.is_local { Self::local() } else { Self::default() };
        self.revision = ir.revision();
    }

    /// Asks just before an op, where the conditions and assertions that dominate it are facts.
    /// Places cost least in the order of the text.
    pub fn at<'a>(&'a mut self, ir: &'a Ir, op: Op) -> Place<'a> {
        if self.revision != ir.revision() {
            self.reset(ir);
        }
        let scope = self.scopes.at(ir, &mut self.graph.dominance, op);
        self.enter(ir, scope);
        Place::new(ir, &mut self.graph, &mut self.known)
    }

    /// Asks with no conditions but those that the caller [assumes](Place::assuming).
    pub fn anywhere<'a>(&'a mut self, ir: &'a Ir) -> Place<'a> {
        if self.revision != ir.revision() {
            self.reset(ir);
        }
        Place::new(ir, &mut self.graph, &mut self.assumed)
    }

    /// Leaves the scopes that are not around `scope`, and enters those that are.
    fn enter(&mut self, ir: &Ir, mut scope: ScopeId) {
        let mut missing = Vec::new();
        while let Some(id) = scope {
            if self.entered.get(self.scopes.all[id].depth - 1).is_some_and(|(entered, _)| *entered == id) {
                break;
            }
            missing.push(id);
            scope = self.scopes.all[id].parent;
        }
        if let Some((_, mark)) = self.entered.drain(self.scopes.depth(scope)..).next() {
            self.known.pop_to(mark);
        }
        for id in missing.into_iter().rev() {
            self.entered.push((id, self.known.mark()));
            let scope = &self.scopes.all[id];
            if !scope.guard.is_erased(ir) {
                self.known.assume(ir, &mut self.graph, &scope.conjuncts);
            }
        }
    }

    /// See [`Place::constant_bound`].
    pub fn constant_bound(&mut self, ir: &Ir, term: impl Into<Term>, side: Side) -> Option<i64> {
        self.anywhere(ir).constant_bound(term, side)
    }

    /// `lhs - rhs`, if that is a constant.
    pub fn difference(&mut self, ir: &Ir, lhs: impl Into<Term>, rhs: impl Into<Term>) -> Option<i64> {
        self.constant_bound(ir, lhs.into().zip(rhs, |lhs, rhs| lhs - rhs), Side::Exact)
    }

    /// See [`Place::compare`].
    pub fn compare(
        &mut self,
        ir: &Ir,
        lhs: impl Into<Term>,
        comparison: Comparison,
        rhs: impl Into<Term>,
    ) -> Option<bool> {
        self.anywhere(ir).compare(lhs, comparison, rhs)
    }

    /// See [`Place::proves`].
    pub fn proves(&mut self, ir: &Ir, lhs: impl Into<Term>, comparison: Comparison, rhs: impl Into<Term>) -> bool {
        self.anywhere(ir).proves(lhs, comparison, rhs)
    }

    /// See [`Place::bound`].
    pub fn bound(
        &mut self,
        ir: &Ir,
        term: impl Into<Term>,
        side: Side,
        is_allowed: impl Fn(Quantity) -> bool,
    ) -> Option<Term> {
        self.anywhere(ir).bound(term, side, is_allowed)
    }

    /// See [`Place::explain`].
    pub fn explain(&mut self, ir: &Ir, term: impl Into<Term>) -> String {
        self.anywhere(ir).explain(term)
    }
}
