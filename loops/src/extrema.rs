//! Decides an `affine.min` or `affine.max` from linear facts about its operands.

use purlin_affine::{AppliedMap, Apply, MapOp, Min, Roles};
use purlin_interfaces::{Mixed, require};
use purlin_ir::affine::{AffineExpr, BinaryKind};
use purlin_ir::{Ir, Rewriter, Value};
use purlin_presburger::{Budget, Linear, System, Var};
use rustc_hash::FxHashMap;

/// Linear constraints on index values.
#[derive(Default)]
pub(crate) struct Facts {
    pub system: System,
    variables: FxHashMap<Value, Var>,
}

impl Facts {
    /// The form that stands for an index.
    pub fn form(&mut self, ir: &Ir, index: impl Into<Mixed>) -> Linear {
        match index.into().folded(ir) {
            Mixed::Static(constant) => constant.into(),
            Mixed::Dynamic(value) => {
                (*self.variables.entry(value).or_insert_with(|| self.system.add_variable())).into()
            }
        }
    }

    /// `None` if the expression is not linear, with divisions by positive constants.
    fn expression(&mut self, ir: &Ir, applied: &AppliedMap, expr: &AffineExpr) -> Option<Linear> {
        let Some((kind, lhs, rhs)) = expr.as_binary() else {
            return expr
                .as_const()
                .map(Linear::from)
                .or_else(|| Some(self.form(ir, applied.operand(expr.as_variable()?))));
        };
        let (lhs, rhs) = (self.expression(ir, applied, lhs)?, self.expression(ir, applied, rhs)?);
        let divisor = || rhs.as_constant()?.to_i64().filter(|&divisor| divisor > 0);
        Some(match kind {
            BinaryKind::Add => lhs + &rhs,
            BinaryKind::Mul => {
                rhs.as_constant().map(|factor| lhs.scaled(factor)).or_else(|| Some(rhs.scaled(lhs.as_constant()?)))?
            }
            BinaryKind::FloorDiv => self.system.floor_div(lhs, divisor()?).into(),
            BinaryKind::CeilDiv => self.system.floor_div(lhs + (divisor()? - 1), divisor()?).into(),
            BinaryKind::Mod => self.system.modulo(lhs, divisor()?),
        })
    }

    /// Replaces a minimum or maximum by the one of its expressions that the facts show to win. Facts that
    /// contradict each other would show any to, so they decide nothing.
    pub fn decide(mut self, rw: &mut Rewriter, op: MapOp) -> Option<()> {
        let (applied, sign) = (op.applied(rw), if op.0.is::<Min>(rw) { 1 } else { -1 });
        let results = applied.map.results();
        let forms: Vec<Linear> =
            results.iter().map(|result| self.expression(rw, &applied, result)).collect::<Option<_>>()?;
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
