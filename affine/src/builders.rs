//! Index arithmetic that composes with the applies that feed it, and builds an op only if one is needed.

use purlin_interfaces::Mixed;
use purlin_ir::affine::{AffineExpr, AffineMap, Variable};
use purlin_ir::{Ir, OpDef, Rewriter};

use crate::ops::*;
use crate::{AppliedMap, Roles};

/// `inputs` are the dimensions of `results` and then their symbols. Unused inputs count as symbols, if there are any.
fn applied(results: impl IntoIterator<Item = AffineExpr>, inputs: &[Mixed]) -> AppliedMap {
    let map = AffineMap::infer(results);
    let num_dims = if map.num_symbols() == 0 { inputs.len() } else { map.num_dims() };
    AppliedMap::of_mixed(&AffineMap::new(num_dims, inputs.len() - num_dims, map.results().iter().cloned()), inputs)
}

/// The value of `expr`, whose dimensions and then symbols are `inputs`.
pub fn apply(rw: &mut Rewriter, expr: AffineExpr, inputs: &[Mixed]) -> Mixed {
    plain_value(rw, &expr, inputs).unwrap_or_else(|| applied([expr], inputs).build_composed(rw, Apply::DEF))
}

/// The value of an expression that is a constant, or is an input with nothing to compose. Most are.
fn plain_value(ir: &Ir, expr: &AffineExpr, inputs: &[Mixed]) -> Option<Mixed> {
    let mut num_dims = 0;
    expr.for_each_variable(|variable| {
        if let Variable::Dim(position) = variable {
            num_dims = num_dims.max(position + 1);
        }
    });
    let input = |variable: Variable| inputs[variable.operand_index(num_dims)];
    if let Some(constant) = expr.evaluate_with(&mut |variable| input(variable).constant(ir)) {
        return Some(Mixed::Static(constant));
    }
    let only = input(expr.as_variable()?);
    only.as_value()?.defined_by::<Apply>(ir).is_none().then_some(only)
}

/// The least of `results`; see [`apply`].
pub fn min(rw: &mut Rewriter, results: impl IntoIterator<Item = AffineExpr>, inputs: &[Mixed]) -> Mixed {
    applied(results, inputs).build_composed(rw, Min::DEF)
}

/// The greatest of `results`; see [`apply`].
pub fn max(rw: &mut Rewriter, results: impl IntoIterator<Item = AffineExpr>, inputs: &[Mixed]) -> Mixed {
    applied(results, inputs).build_composed(rw, Max::DEF)
}

impl AppliedMap {
    /// Builds an `apply`, `min` or `max` of this map as it stands.
    pub fn build(&self, rw: &mut Rewriter, def: &'static OpDef) -> purlin_ir::Value {
        MapOp::build(rw, def, &self.operands, &self.map).result(rw)
    }

    /// Composes each result, and builds an `apply`, `min` or `max` unless the value is a constant or an operand.
    pub fn build_composed(&self, rw: &mut Rewriter, def: &'static OpDef) -> Mixed {
        let roles = &mut Roles::default();
        let composed = match self.map.results() {
            [_] => self.composed(rw, roles),
            results => {
                let part = |result: &AffineExpr| self.with_results([result.clone()]).composed(rw, roles);
                Self::concat(&Vec::from_iter(results.iter().map(part)))
            }
        };
        let composed = composed.canonical(rw, roles);
        let constant = composed.evaluate(rw).and_then(|results| extreme(def, results));
        constant.map(Mixed::Static).or(composed.as_mixed()).unwrap_or_else(|| composed.build(rw, def).into())
    }
}

/// The result that an `apply`, `min` or `max` picks.
pub(crate) fn extreme(def: &OpDef, results: Vec<i64>) -> Option<i64> {
    if def == Max::DEF { results.into_iter().max() } else { results.into_iter().min() }
}

/// Builds a term with an `affine.apply`, unless it is a constant or one of its inputs.
pub fn build_term(rw: &mut Rewriter, term: &purlin_value_bounds::Term) -> purlin_ir::Value {
    let map = AffineMap::new(0, term.inputs.len(), [term.expr.clone()]);
    let mut applied = AppliedMap { map, operands: term.build_inputs(rw) };
    let roles = &mut crate::Roles::default();
    if applied.operands.iter().any(|&input| roles.own_role(rw, input) == crate::Role::Dim) {
        applied = applied.canonical(rw, roles);
    }
    match applied.as_mixed() {
        Some(plain) => plain.materialize(rw),
        None => applied.build(rw, Apply::DEF),
    }
}
