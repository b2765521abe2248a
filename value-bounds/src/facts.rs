//! How ops state what they know, and what other interfaces already say.

use purlin_interfaces::{Carried, Induction, LoopLike, RegionBranch, RegionEdge, SelectLike};
use purlin_interfaces::{carried_as, carried_into, region_edges, tied_init};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Ir, Op, Type, Value};
use purlin_presburger::{Linear, Var};

use crate::graph::{Graph, Recurrence};
use crate::{Quantity, Term};

/// States facts about the `index` results and region arguments of an op, and about the sizes of its shaped ones.
///
/// Any `fn(&mut Facts, Op, Quantity)` is a model. An op needs none for what `DestinationStyle`, `SelectLike`,
/// `LoopLike` or `RegionBranch` says of it.
pub trait ValueBounds: Sync {
    /// Says what is known of `subject`, which `op` defines.
    fn describe(&self, facts: &mut Facts, op: Op, subject: Quantity);
}
purlin_interfaces::interface!(ValueBounds);

impl<F: Fn(&mut Facts, Op, Quantity) + Sync> ValueBounds for F {
    fn describe(&self, facts: &mut Facts, op: Op, subject: Quantity) {
        self(facts, op, subject);
    }
}

/// Takes the facts about one quantity. The expressions in them come from [`Facts::of`] and the affine operators.
pub struct Facts<'a> {
    /// The IR that the op is in.
    pub ir: &'a Ir,
    graph: &'a mut Graph,
    subject: Var,
}

impl Facts<'_> {
    /// The expression for a constant, an index, a size or a term.
    pub fn of(&mut self, term: impl Into<Term>) -> AffineExpr {
        self.graph.expr_of(self.ir, &term.into())
    }

    /// The expression for one size of a shaped value.
    pub fn size(&mut self, shaped: Value, dim: usize) -> AffineExpr {
        self.graph.leaf(self.ir, Quantity::Size(shaped, dim))
    }

    /// The expression for the greatest of some expressions.
    pub fn max(&mut self, exprs: impl IntoIterator<Item = AffineExpr>) -> AffineExpr {
        let cases: Vec<_> = exprs.into_iter().map(|expr| self.graph.linearize(&expr)).collect();
        let var = self.graph.add_cases(cases.clone());
        self.graph.nodes[var.0].rows = cases.iter().map(|case| Linear::from(var) - case).collect();
        AffineExpr::symbol(var.0)
    }

    /// The expression for the least of some expressions.
    pub fn min(&mut self, exprs: impl IntoIterator<Item = AffineExpr>) -> AffineExpr {
        -self.max(exprs.into_iter().map(|expr| -expr))
    }

    /// The subject equals `expr`.
    pub fn equals(&mut self, expr: AffineExpr) {
        let form = self.graph.linearize(&expr);
        self.graph.nodes[self.subject.0].equal = Some((Some(expr), form));
    }

    /// The subject equals a constant, an index, a size or a term.
    pub fn is(&mut self, term: impl Into<Term>) {
        let expr = self.of(term);
        self.equals(expr);
    }

    /// The subject is at least `expr`.
    pub fn at_least(&mut self, expr: AffineExpr) {
        let row = Linear::from(self.subject) - self.graph.linearize(&expr);
        self.graph.nodes[self.subject.0].rows.push(row);
    }

    /// The subject is at most `expr`.
    pub fn at_most(&mut self, expr: AffineExpr) {
        let row = self.graph.linearize(&expr) - self.subject;
        self.graph.nodes[self.subject.0].rows.push(row);
    }

    /// The subject equals one of `choices`. Only the one that it equals need have been computed.
    pub fn one_of(&mut self, choices: impl IntoIterator<Item = Quantity>) {
        let cases = choices.into_iter().map(|choice| self.graph.form_of(self.ir, choice)).collect();
        self.graph.nodes[self.subject.0].cases = cases;
    }

    /// The subject counts from `lower` in steps of `step`, and stays below each of `uppers`.
    pub fn counts(&mut self, lower: AffineExpr, uppers: &[AffineExpr], step: &AffineExpr) {
        for upper in uppers {
            self.at_most(upper - 1);
            if step.as_const() > Some(1) {
                self.at_most(&lower + (upper - 1 - &lower).floor_div(step) * step);
            }
        }
        self.at_least(lower);
    }
}

/// Gives the node of a quantity its facts.
pub(crate) fn describe(ir: &Ir, graph: &mut Graph, var: Var) {
    let Some((subject, op)) =
        graph.nodes[var.0].quantity.and_then(|subject| Some((subject, subject.value().owner_op(ir)?)))
    else {
        return;
    };
    let facts = &mut Facts { ir, graph, subject: var };
    if let Some(model) = op.model::<dyn ValueBounds>(ir) {
        model.describe(facts, op, subject);
    }
    let node = &facts.graph.nodes[var.0];
    if node.equal.is_none() && node.rows.is_empty() && node.cases.is_empty() {
        describe_by_interfaces(facts, op, subject);
    }
}

fn describe_by_interfaces(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, value) = (facts.ir, subject.value());
    if let Some(init) = tied_init(ir, value) {
        facts.is(subject.of(init.value(ir)));
    } else if let Some(select) = op.model::<dyn SelectLike>(ir) {
        let [condition, first, second] = select.choices(ir, op);
        // A choice for each element needs both sides to have the result's shape.
        if condition.ty(ir).is_shaped(ir) {
            facts.is(subject.of(first))
        } else {
            facts.one_of([subject.of(first), subject.of(second)])
        }
    } else if let Some(model) = op.model::<dyn LoopLike>(ir) {
        describe_loop(facts, op, model, subject);
    } else if op.model::<dyn RegionBranch>(ir).is_some() && value.defining_op(ir).is_some() {
        let exits = region_edges(ir, op, &|_| None).into_iter().filter(|(_, edge)| edge.target.is_none());
        let source = |(from, edge): (Op, RegionEdge)| {
            edge.flows(ir, op, from).find(|flow| flow.1 == value).map(|flow| flow.0.value(ir))
        };
        let sources: Option<Vec<_>> = exits.map(source).collect();
        facts.one_of(sources.into_iter().flatten().map(|source| subject.of(source)));
    }
}

fn describe_loop(facts: &mut Facts, op: Op, model: &dyn LoopLike, subject: Quantity) {
    let (ir, value) = (facts.ir, subject.value());
    let mut inductions = model.inductions(ir, op);
    inductions.retain(|induction| induction.variable.ty(ir) == Type::INDEX && !model.is_unsigned(ir, op));
    let range = |facts: &mut Facts, induction: &Induction| {
        Some([induction.lower?, induction.upper?, induction.step].map(|part| facts.of(part)))
    };
    if let Some([lower, upper, step]) =
        inductions.iter().find(|induction| induction.variable == value).and_then(|own| range(facts, own))
    {
        return facts.counts(lower, &[upper], &step);
    }
    let carried = carried_as(ir, value).or_else(|| carried_into(ir, value));
    let Some(Carried { init, argument, yielded, .. }) = carried else { return };
    let Some(yielded) = yielded else { return facts.is(subject.of(init.value(ir))) };
    let count = if let [only] = &inductions[..] { range(facts, only) } else { None };
    let trips = count.map(|[lower, upper, step]| facts.max([(upper - lower).ceil_div(step), 0.into()]));
    let recurrence = Recurrence {
        init: facts.graph.form_of(ir, subject.of(init.value(ir))),
        argument: subject.of(argument),
        yielded: subject.of(yielded.value(ir)),
        trips: trips.map(|trips| facts.graph.linearize(&trips)),
    };
    facts.graph.nodes[facts.subject.0].recurrence = Some(Box::new(recurrence));
}
