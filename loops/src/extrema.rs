//! Decides an `affine.min` or `affine.max` from linear facts about its operands.
//!
//! `purlin-value-bounds` derives its facts from definitions. These are assumed: a peeled loop's bounds are a maximum of
//! a remainder by a step that may be dynamic, from which no linear reasoning recovers that the step is full.

use purlin_affine::{AppliedMap, Apply, MapOp, Min, Roles};
use purlin_interfaces::{Mixed, require};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Ir, Rewriter, Value};
use purlin_polyhedral::linear_form;
use purlin_presburger::{Budget, Linear, System, Var};
use rustc_hash::FxHashMap;

/// Linear constraints on index values.
#[derive(Default)]
pub(crate) struct Facts {
    pub system: System,
    variables: FxHashMap<Value, Var>,
}

fn form_of(ir: &Ir, system: &mut System, variables: &mut FxHashMap<Value, Var>, index: Mixed) -> Linear {
    match index.folded(ir) {
        Mixed::Static(constant) => constant.into(),
        Mixed::Dynamic(value) => (*variables.entry(value).or_insert_with(|| system.add_variable())).into(),
    }
}

impl Facts {
    /// The form that stands for an index.
    pub(crate) fn form(&mut self, ir: &Ir, index: impl Into<Mixed>) -> Linear {
        form_of(ir, &mut self.system, &mut self.variables, index.into())
    }

    /// The form of an expression over the inputs of a map.
    fn expression(&mut self, ir: &Ir, applied: &AppliedMap, expr: &AffineExpr) -> Linear {
        let variables = &mut self.variables;
        linear_form(&mut self.system, expr, &mut |system, input| {
            form_of(ir, system, variables, applied.operand(input).into())
        })
    }

    /// Replaces a minimum or maximum by the one of its expressions that the facts show to win. Facts that
    /// contradict each other would show any to, so they decide nothing.
    pub(crate) fn decide(mut self, rw: &mut Rewriter, op: MapOp) -> Option<()> {
        let (applied, sign) = (op.applied(rw), if op.0.is::<Min>(rw) { 1 } else { -1 });
        let results = applied.map.results();
        let forms: Vec<Linear> = results.iter().map(|result| self.expression(rw, &applied, result)).collect();
        let mut budget = Budget::default();
        require(self.system.is_empty(&mut budget) == Ok(false))?;
        let mut wins = |form: &Linear| {
            forms.iter().all(|other| self.system.implies(&((other - form) * sign), &mut budget) == Ok(true))
        };
        let constants_first = (0..forms.len()).filter(|&at| forms[at].as_constant().is_some()).chain(0..forms.len());
        let winner = constants_first.into_iter().find(|&at| wins(&forms[at]))?;
        let chosen = applied.with_results([results[winner].clone()]).canonical(rw, &mut Roles::default()).simplified();
        rw.before(op.0);
        let value =
            chosen.as_mixed().map(|index| index.materialize(rw)).unwrap_or_else(|| chosen.build(rw, Apply::DEF));
        rw.replace_op(op.0, &[value]);
        Some(())
    }
}
