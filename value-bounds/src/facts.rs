//! How ops state what they know.

use purlin_ir::affine::AffineExpr;
use purlin_ir::{Ir, Op, Value};
use purlin_presburger::{Linear, Var};

use crate::graph::Graph;
use crate::implication::Implication;
use crate::scopes::{defining_ops, guards_near};
use crate::wrapping::{Conditional, OpenEquality};
use crate::{Condition, Quantity, Term};

/// States facts about the integer results and region arguments of an op, and about the sizes of its shaped ones.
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
    pub(crate) graph: &'a mut Graph,
    pub(crate) subject: Var,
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

    /// The subject equals `expr` as a mathematical integer. For arithmetic that may wrap, see [`Facts::wraps`].
    pub fn equals(&mut self, expr: AffineExpr) {
        let form = self.graph.linearize(&expr);
        self.graph.nodes[self.subject.0].equal = Some((Some(expr), form));
    }

    /// The subject is `expr` wrapped around to its type, as a plain machine sum or product is. It counts as equal to
    /// `expr` wherever that is shown to fit, and everywhere under `Context::assume_no_index_wrap`.
    pub fn wraps(&mut self, expr: AffineExpr) {
        let (node, own) = (&self.graph.nodes[self.subject.0], Linear::from(self.subject));
        let Some([least, most]) = node.machine else { return };
        let is_index = node.quantity.is_some_and(|quantity| quantity.value().ty(self.ir) == purlin_ir::Type::INDEX);
        if is_index && self.ir.assume_no_index_wrap {
            return self.equals(expr);
        }
        let form = self.graph.linearize(&expr);
        let halves = vec![
            Implication::given(&form - least, &form - &own),
            Implication::given(Linear::from(most) - &form, own - &form),
        ];
        self.conditional().equality = Some(OpenEquality { written: expr, form, halves, wraps: true });
    }

    /// The subject equals `expr` wherever none of `premises` is negative. The model's other facts count only where
    /// that is not shown.
    pub fn equals_if(&mut self, premises: &[AffineExpr], expr: AffineExpr) {
        let premises: Vec<Linear> = premises.iter().map(|premise| self.graph.linearize(premise)).collect();
        let form = self.graph.linearize(&expr);
        let gap = &form - self.subject;
        let halves = [-&gap, gap].map(|row| Implication { premises: premises.clone(), row }).into();
        self.conditional().equality = Some(OpenEquality { written: expr, form, halves, wraps: false });
    }

    /// The subject is from 0 up to but not including `end`, wherever none of `premises` is negative.
    pub fn below_if(&mut self, premises: &[AffineExpr], end: AffineExpr) {
        let premises: Vec<Linear> = premises.iter().map(|premise| self.graph.linearize(premise)).collect();
        let rows = [self.subject.into(), self.graph.linearize(&end) - 1 - self.subject];
        self.conditional().bounds.extend(rows.map(|row| Implication { premises: premises.clone(), row }));
    }

    fn conditional(&mut self) -> &mut Conditional {
        if self.graph.nodes[self.subject.0].conditional.is_none() {
            let context = self.context();
            self.graph.nodes[self.subject.0].conditional =
                Some(Box::new(Conditional { context, ..Conditional::default() }));
        }
        self.graph.nodes[self.subject.0].conditional.get_or_insert_default()
    }

    /// The guards near the definition hold whenever it is computed, so they may show its premises.
    fn context(&mut self) -> Vec<Implication> {
        let (ir, mut context) = (self.ir, Vec::new());
        let definition = self.graph.nodes[self.subject.0].quantity.and_then(|own| own.value().defining_op(ir));
        for (op, (guard, condition)) in definition.into_iter().flat_map(|op| guards_near(ir, op).map(move |g| (op, g)))
        {
            let mut conjuncts = condition.conjuncts(ir);
            let read: Vec<Op> = defining_ops(ir, &conjuncts).chain([guard]).collect();
            // A loop may test a value under another name than its body has for it.
            if !op
                .operands(ir)
                .iter()
                .any(|operand| operand.argument_of(ir).is_some() && is_passed_by(ir, *operand, guard))
            {
                conjuncts.retain(|conjunct| mentions_any(conjunct, op.operands(ir)));
            }
            let facts = self.graph.implications_of_all(ir, &conjuncts);
            if !facts.is_empty() {
                read.into_iter().for_each(|op| self.note_read(op));
                context.extend(facts);
            }
        }
        context
    }

    /// Says that the facts were read from another op than the subject's, so that a change to it withdraws them.
    pub fn note_read(&mut self, op: Op) {
        self.graph.readers.entry(op).or_default().push(self.subject);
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
        self.one_of_under(choices.into_iter().map(|choice| (choice, None)));
    }

    /// As [`Facts::one_of`], where each choice is the one only under a condition.
    pub fn one_of_under(&mut self, choices: impl IntoIterator<Item = (Quantity, Option<Condition>)>) {
        let (mut cases, mut case_facts) = (Vec::new(), Vec::new());
        for (choice, condition) in choices {
            let conjuncts = condition.map(|condition| condition.conjuncts(self.ir)).unwrap_or_default();
            defining_ops(self.ir, &conjuncts).for_each(|op| self.note_read(op));
            cases.push(self.graph.form_of(self.ir, choice));
            case_facts.push(self.graph.implications_of_all(self.ir, &conjuncts));
        }
        if case_facts.iter().all(Vec::is_empty) {
            case_facts = Vec::new();
        }
        let node = &mut self.graph.nodes[self.subject.0];
        (node.cases, node.case_facts) = (cases, case_facts);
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
        // It is undefined behaviour for a counter of 64 bits to overflow, so one more step fits.
        if let (Some([i64::MIN, most]), Some(step @ 1..)) =
            (&mut self.graph.nodes[self.subject.0].machine, step.as_const())
        {
            *most = i64::MAX - step;
        }
    }
}

fn is_passed_by(ir: &Ir, argument: Value, guard: Op) -> bool {
    argument.owner_op(ir) == Some(guard)
        || argument.argument_of(ir).is_some_and(|block| block.incoming_branches(ir) == [guard])
}

fn mentions_any(condition: &Condition, values: &[Value]) -> bool {
    let Condition::Compare(_, lhs, rhs) = condition else { return false };
    lhs.inputs.iter().chain(&rhs.inputs).any(|input| values.contains(&input.value()))
}
