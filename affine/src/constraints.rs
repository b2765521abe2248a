//! Affine expressions, loop bounds and conditions as a system of integer constraints.

use purlin_ir::affine::{AffineExpr, BinaryKind};
use purlin_ir::{Ir, Op, Region, Value};
use purlin_presburger::{Budget, Linear, System, Var};
use rustc_hash::FxHashMap;

use crate::expansions::Expansions;
use crate::ops::{For, If, Parallel};
use crate::scope::is_size_query;
use crate::{AppliedMap, scope_of};

/// A loop variable with its bounds and its step.
#[derive(Clone, Debug)]
pub(crate) struct LoopVariable {
    pub owner: Op,
    pub value: Value,
    pub lower: AppliedMap,
    pub upper: AppliedMap,
    pub step: i64,
}

/// The variables of an `affine.for` or `affine.parallel`; none for another op.
fn variables_of(ir: &Ir, owner: Op) -> Vec<LoopVariable> {
    if let Some(op) = owner.cast::<For>(ir) {
        return vec![LoopVariable {
            owner,
            value: op.induction_variable(ir),
            lower: op.lower(ir),
            upper: op.upper(ir),
            step: op.step(ir),
        }];
    }
    let Some(op) = owner.cast::<Parallel>(ir) else { return Vec::new() };
    let parts = op.region(ir).arguments(ir).iter().zip(op.lower_bounds(ir)).zip(op.upper_bounds(ir)).zip(op.steps(ir));
    parts.map(|(((&value, lower), upper), step)| LoopVariable { owner, value, lower, upper, step }).collect()
}

/// The regions around `op` inside its affine scope, outermost first, each with the op that owns it.
fn enclosing_regions(ir: &Ir, op: Op) -> Vec<(Region, Op)> {
    let scope = scope_of(ir, op);
    let regions = op.parent_region(ir).into_iter().flat_map(|region| region.ancestors(ir));
    let mut nest: Vec<_> = regions
        .take_while(|&region| Some(region) != scope)
        .filter_map(|region| Some((region, region.parent_op(ir)?)))
        .collect();
    nest.reverse();
    nest
}

/// The variables of the affine loops around `op` inside its scope, outermost first.
pub(crate) fn enclosing_loops(ir: &Ir, op: Op) -> Vec<LoopVariable> {
    enclosing_regions(ir, op).into_iter().flat_map(|(_, owner)| variables_of(ir, owner)).collect()
}

/// One execution of an op: gives the unknown that stands for each value during it.
pub(crate) struct Instance<'a> {
    /// Whether a value may be different in the other instance of a pair, and so has an unknown of its own.
    pub is_private: &'a dyn Fn(Value) -> bool,
    pub number: u8,
}

impl Instance<'_> {
    /// For a question about a single execution.
    pub const ONLY: Instance<'static> = Instance { is_private: &|_| false, number: 0 };
}

/// A system under construction.
pub(crate) struct Constraints<'a> {
    pub system: System,
    pub expansions: &'a mut Expansions,
    unknowns: FxHashMap<(Value, u8), Var>,
}

impl<'a> Constraints<'a> {
    pub fn new(expansions: &'a mut Expansions) -> Self {
        Self { system: System::default(), expansions, unknowns: FxHashMap::default() }
    }

    pub fn unknown(&mut self, value: Value, instance: &Instance) -> Var {
        let key = (value, if (instance.is_private)(value) { instance.number } else { 0 });
        *self.unknowns.entry(key).or_insert_with(|| self.system.add_variable())
    }

    /// The form of an expression whose variables `leaf` gives. A semi-affine part is an unconstrained unknown.
    pub fn form(&mut self, expr: &AffineExpr, leaf: &mut impl FnMut(&mut Self, &AffineExpr) -> Linear) -> Linear {
        match expr.as_binary() {
            None => expr.as_const().map_or_else(|| leaf(self, expr), Linear::from),
            Some((BinaryKind::Add, lhs, rhs)) => self.form(lhs, leaf) + self.form(rhs, leaf),
            Some((BinaryKind::Mul, lhs, &AffineExpr::Const(by))) => self.form(lhs, leaf) * by,
            Some((kind, lhs, &AffineExpr::Const(by @ 1..))) => {
                let dividend = self.form(lhs, leaf);
                match kind {
                    BinaryKind::Mod => self.system.modulo(dividend, by),
                    BinaryKind::CeilDiv => self.system.floor_div(dividend + (by - 1), by).into(),
                    _ => self.system.floor_div(dividend, by).into(),
                }
            }
            Some(_) => self.system.add_variable().into(),
        }
    }

    /// The form of an expression that `expansions` gave.
    pub fn expanded_form(&mut self, ir: &Ir, expr: &AffineExpr, instance: &Instance) -> Linear {
        self.form(expr, &mut |this, leaf| {
            let Some(value) = leaf.as_symbol().map(|symbol| this.expansions.value(symbol)) else {
                return Linear::default();
            };
            let unknown = this.unknown(value, instance);
            if value.defining_op(ir).is_some_and(|op| is_size_query(ir, op)) {
                this.system.require_at_most(0, unknown);
            }
            unknown.into()
        })
    }

    /// The form of each result of a map.
    pub fn forms(&mut self, ir: &Ir, applied: &AppliedMap, instance: &Instance) -> Vec<Linear> {
        let results = self.expansions.results(ir, &applied.map, &applied.operands);
        results.iter().map(|result| self.expanded_form(ir, result, instance)).collect()
    }

    /// Adds what the loops and conditions around `op` guarantee whenever it runs.
    pub fn assume_reached(&mut self, ir: &Ir, op: Op, instance: &Instance) {
        for (region, owner) in enclosing_regions(ir, op) {
            variables_of(ir, owner).iter().for_each(|variable| self.assume_in_range(ir, variable, instance));
            let Some(conditional) = owner.cast::<If>(ir) else { continue };
            let (forms, constraints) =
                (self.forms(ir, &conditional.tested(ir), instance), conditional.condition(ir).constraints());
            for (form, constraint) in forms.into_iter().zip(constraints) {
                match (region == conditional.then_region(ir), constraint.is_equality) {
                    (true, true) => self.system.add_equality(form),
                    (true, false) => self.system.add_inequality(form),
                    (false, false) if constraints.len() == 1 => self.system.require_less(form, 0),
                    (false, _) => {}
                }
            }
        }
    }

    fn assume_in_range(&mut self, ir: &Ir, variable: &LoopVariable, instance: &Instance) {
        let (unknown, lower) = (self.unknown(variable.value, instance), self.forms(ir, &variable.lower, instance));
        if let ([first], 2..) = (&lower[..], variable.step) {
            let iteration = Linear::from(self.system.add_variable());
            self.system.require_equal(unknown, first + iteration * variable.step);
        }
        lower.into_iter().for_each(|bound| self.system.require_at_most(bound, unknown));
        self.forms(ir, &variable.upper, instance)
            .into_iter()
            .for_each(|bound| self.system.require_less(unknown, bound));
    }

    /// Whether the constraints are proven to have no solution.
    pub fn is_contradictory(&self) -> bool {
        self.system.is_empty(&mut Budget::default()) == Ok(true)
    }
}

impl For {
    /// Whether each upper bound is proven to exceed each lower bound by at least `gap` wherever the loop is reached.
    pub(crate) fn spans_at_least(self, ir: &Ir, gap: i64) -> bool {
        if let Some((lower, upper)) =
            self.lower_bound_map(ir).as_single_constant().zip(self.upper_bound_map(ir).as_single_constant())
        {
            return i128::from(upper) - i128::from(lower) >= gap.into();
        }
        let expansions = &mut Expansions::default();
        let mut facts = Constraints::new(expansions);
        facts.assume_reached(ir, self.0, &Instance::ONLY);
        let [lower, upper] = [self.lower(ir), self.upper(ir)].map(|bound| facts.forms(ir, &bound, &Instance::ONLY));
        let holds = |span: Linear| facts.system.implies(&(span - gap), &mut Budget::default()) == Ok(true);
        upper.iter().all(|upper| lower.iter().all(|lower| holds(upper - lower)))
    }
}
