//! Bounds in terms of chosen quantities.

use std::collections::VecDeque;

use purlin_ir::affine::AffineExpr;
use purlin_ir::{Ir, Limit, MAX_NESTING, Type, Value};
use purlin_presburger::{Budget, Linear, Quotient, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::Graph;
use crate::known::Known;
use crate::solve::Neighbourhood;
use crate::{Place, Quantity, Side, Term};

/// The nodes of a bound's expression. Past it, a looser bound is looked for.
const BOUND_SIZE: Limit = Limit::new("size-of-a-bound", 2048);

impl Place<'_> {
    /// A bound that mentions only quantities that `is_allowed` accepts. The search goes back along the definitions and
    /// stops at those. Of several bounds that do not imply each other, a constant is preferred.
    ///
    /// To depend on a set of values only, accept just those; to depend on none of a set, see [`independent_of`].
    pub fn bound(&mut self, term: impl Into<Term>, side: Side, is_allowed: impl Fn(Quantity) -> bool) -> Option<Term> {
        let (ir, term) = (self.ir, term.into());
        let form = self.prepare(&term);
        let expr = self.graph.expr_of(ir, &term);
        let graph = &*self.graph;
        // The facts reach into regions that have ended, whose values no bound may use.
        let is_available = |quantity: Quantity| {
            let mut regions = term.inputs.iter().filter_map(|input| input.value().parent_region(ir));
            quantity
                .value()
                .parent_region(ir)
                .is_some_and(|own| regions.any(|region| own == region || own.contains(ir, region)))
        };
        let is_index = |quantity: Quantity| !matches!(quantity, Quantity::Index(value) if value.ty(ir) != Type::INDEX);
        let stop =
            |var: Var| graph.nodes[var.0].quantity.is_some_and(|it| is_allowed(it) && is_index(it) && is_available(it));
        if let Some(exact) = graph.substitute(&expr, &form, &stop) {
            return Some(exact);
        }
        let projected = graph.project(self.known, &form, side, &stop);
        let constant = self.constant_bound(term, side);
        let is_at_least_as_tight = |this: &mut Self, bound: &Term| {
            let own = this.constant_bound(bound.clone(), side);
            constant.is_none_or(|constant| {
                own.is_some_and(|own| if side == Side::Upper { own <= constant } else { own >= constant })
            })
        };
        projected.into_iter().find(|bound| is_at_least_as_tight(self, bound)).or(constant.map(Term::from))
    }
}

/// Accepts the quantities whose values are not computed from any of `values`, nor defined by a region that one of them
/// is an argument of.
pub fn independent_of(ir: &Ir, values: &[Value]) -> impl Fn(Quantity) -> bool + use<> {
    let mut dependent: FxHashSet<Value> = values.iter().copied().collect();
    let mut pending = values.to_vec();
    while let Some(value) = pending.pop() {
        let owners = value.users(ir).map(|user| {
            if user.next(ir).is_none() && user.results(ir).is_empty() {
                user.parent_op(ir).unwrap_or(user)
            } else {
                user
            }
        });
        for op in owners.filter(|op| !op.has(ir, purlin_ir::Traits::ISOLATED)) {
            let defined = op.results(ir).iter().chain(op.regions(ir).iter().flat_map(|region| region.arguments(ir)));
            pending.extend(defined.filter(|&&defined| dependent.insert(defined)));
        }
    }
    move |quantity| !dependent.contains(&quantity.value())
}

fn expr_of(form: &Linear, symbol: impl Fn(Var) -> AffineExpr) -> Option<AffineExpr> {
    let terms = form.terms().iter().map(|(var, factor)| Some(symbol(*var) * factor.to_i64()?));
    Some(terms.sum::<Option<AffineExpr>>()? + form.constant().to_i64()?)
}

impl Graph {
    /// What a node equals, over other nodes, and without a fact that is only an inequality.
    fn definition(&self, var: Var) -> Option<AffineExpr> {
        let (node, symbol) = (&self.nodes[var.0], |input: Var| AffineExpr::symbol(input.0));
        match (&node.equal, node.operation.as_deref()) {
            (Some((Some(written), _)), _) => Some(written.clone()),
            (_, Some((kind, lhs, rhs))) => {
                Some(AffineExpr::binary(*kind, expr_of(lhs, symbol)?, expr_of(rhs, symbol)?))
            }
            (Some((None, form)), _) => expr_of(form, symbol),
            _ => expr_of(&node.summary.exact, symbol).filter(|exact| *exact != symbol(var)),
        }
    }

    /// Replaces nodes by their definitions until only those that `stop` accepts are left.
    fn substitute(&self, expr: &AffineExpr, form: &Linear, stop: &dyn Fn(Var) -> bool) -> Option<Term> {
        let inputs_of = |expr: &AffineExpr| {
            let mut inputs = Vec::new();
            expr.for_each_variable(|symbol| inputs.push(Var(symbol.operand_index(0))));
            inputs
        };
        // The allowed quantities are numbered nearest first.
        let (mut inputs, mut values, mut seen) = (Vec::new(), FxHashMap::default(), FxHashSet::default());
        let mut queue = VecDeque::from(inputs_of(expr));
        while let Some(var) = queue.pop_front() {
            if seen.insert(var) && stop(var) {
                values.insert(var, Some(AffineExpr::symbol(inputs.len())));
                inputs.push(self.nodes[var.0].quantity?);
            } else if !stop(var) {
                queue.extend(self.definition(var).iter().flat_map(inputs_of).filter(|input| !seen.contains(input)));
            }
        }
        let replace = |values: &FxHashMap<Var, Option<AffineExpr>>, expr: &AffineExpr| {
            let value = |symbol: usize| values.get(&Var(symbol)).cloned().flatten();
            inputs_of(expr).iter().try_for_each(|input| value(input.0).map(drop))?;
            let replaced = expr.substitute(|symbol| value(symbol.operand_index(0)).unwrap_or(0.into()));
            (BOUND_SIZE.allows(replaced.size()) && replaced.depth() <= MAX_NESTING)
                .then(|| replaced.simplify(0, inputs.len()))
        };
        let mut stack: Vec<_> = inputs_of(expr).into_iter().map(|var| (var, false)).collect();
        while let Some((var, has_inputs)) = stack.pop() {
            if has_inputs {
                let constant = || self.nodes[var.0].summary.range.as_point().map(AffineExpr::Const);
                values.insert(
                    var,
                    self.definition(var).and_then(|definition| replace(&values, &definition)).or_else(constant),
                );
            } else if let std::collections::hash_map::Entry::Vacant(entry) = values.entry(var) {
                entry.insert(None);
                stack.push((var, true));
                stack.extend(self.definition(var).iter().flat_map(inputs_of).map(|input| (input, false)));
            }
        }
        let expr = replace(&values, expr).or_else(|| self.range_of(form).as_point().map(AffineExpr::Const))?;
        Some(Term { expr, inputs }.simplified())
    }

    /// The bounds of `form` that mention a node that `stop` accepts, and no other.
    fn project(&self, known: &Known, form: &Linear, side: Side, stop: &dyn Fn(Var) -> bool) -> Vec<Term> {
        let (facts, target) = Neighbourhood::around(self, known, form, Some(stop));
        let kept: Vec<Var> = (0..facts.nodes.len()).map(Var).filter(|unknown| stop(facts.nodes[unknown.0])).collect();
        let Ok(bounds) = facts.system.symbolic_bounds(
            &target,
            |unknown| kept.binary_search(&unknown).is_ok(),
            &mut Budget::default(),
        ) else {
            return Vec::new();
        };
        let inputs: Vec<_> = kept.iter().filter_map(|unknown| self.nodes[facts.nodes[unknown.0].0].quantity).collect();
        let term = |Quotient { numerator, denominator }: &Quotient| {
            let numerator =
                expr_of(numerator, |unknown| AffineExpr::symbol(kept.partition_point(|&other| other < unknown)))?;
            let by = denominator.to_i64()?;
            let expr = if side == Side::Lower { numerator.ceil_div(by) } else { numerator.floor_div(by) };
            Some(Term { expr, inputs: inputs.clone() }.simplified()).filter(|term| !term.inputs.is_empty())
        };
        let inequalities = match side {
            Side::Lower => &bounds.lower[..],
            Side::Upper => &bounds.upper,
            Side::Exact => &[],
        };
        bounds.equal.iter().chain(inequalities).filter_map(term).collect()
    }
}
