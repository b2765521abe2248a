//! Affine expressions, loop bounds and conditions as a system of integer constraints.

use purlin_ir::affine::{AffineExpr, BinaryKind, Variable};
use purlin_ir::{Ir, Op, Region, Value};
use purlin_presburger::{Budget, Linear, System, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Expansions;
use purlin_affine::{AppliedMap, For, If, Parallel, scope_of};
use purlin_interfaces::SizeQuery;

/// The form of an expression, given that of each variable. A division gets a local variable of `system`, and a part
/// that is not linear an unconstrained one.
pub fn linear_form(
    system: &mut System,
    expr: &AffineExpr,
    variable: &mut impl FnMut(&mut System, Variable) -> Linear,
) -> Linear {
    let Some((kind, lhs, rhs)) = expr.as_binary() else {
        return expr.as_variable().map_or_else(|| expr.as_const().unwrap_or(0).into(), |leaf| variable(system, leaf));
    };
    let (lhs, rhs) = (linear_form(system, lhs, variable), linear_form(system, rhs, variable));
    let constant = |form: &Linear| form.as_constant()?.to_i64();
    match (kind, constant(&lhs), constant(&rhs)) {
        (BinaryKind::Add, ..) => lhs + rhs,
        (BinaryKind::Mul, _, Some(factor)) => lhs * factor,
        (BinaryKind::Mul, Some(factor), _) => rhs * factor,
        (BinaryKind::Mod, _, Some(by @ 1..)) => system.modulo(lhs, by),
        (BinaryKind::FloorDiv, _, Some(by @ 1..)) => system.floor_div(lhs, by).into(),
        (BinaryKind::CeilDiv, _, Some(by @ 1..)) => system.floor_div(lhs + (by - 1), by).into(),
        _ => system.add_variable().into(),
    }
}

/// A loop variable with its bounds and its step.
struct LoopVariable {
    value: Value,
    lower: AppliedMap,
    upper: AppliedMap,
    step: i64,
}

/// Each of the [`counters`] of an op.
fn variables_of(ir: &Ir, owner: Op) -> Vec<LoopVariable> {
    if let Some(op) = owner.cast::<For>(ir) {
        let (value, step) = (op.induction_variable(ir), op.step(ir));
        return vec![LoopVariable { value, lower: op.lower(ir), upper: op.upper(ir), step }];
    }
    let Some(op) = owner.cast::<Parallel>(ir) else { return Vec::new() };
    let parts = counters(ir, owner).iter().zip(op.lower_bounds(ir)).zip(op.upper_bounds(ir)).zip(op.steps(ir));
    parts.map(|(((&value, lower), upper), step)| LoopVariable { value, lower, upper, step }).collect()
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

/// The ops in their scope that are around both `a` and `b`, outermost first.
pub(super) fn common_owners(ir: &Ir, a: Op, b: Op) -> impl Iterator<Item = Op> {
    let pairs = enclosing_regions(ir, a).into_iter().zip(enclosing_regions(ir, b));
    pairs.map_while(|((_, own), (_, other))| (own == other).then_some(own))
}

/// The variables of an `affine.for` or `affine.parallel`; none for another op.
pub(super) fn counters(ir: &Ir, owner: Op) -> &[Value] {
    match owner.def(ir) {
        def if def == For::DEF => &owner.region(ir, 0).arguments(ir)[..1],
        def if def == Parallel::DEF => owner.region(ir, 0).arguments(ir),
        _ => &[],
    }
}

/// One execution of an op: gives the unknown that stands for each value during it.
pub(crate) struct Instance<'a> {
    /// Whether a value may be different in the other instance of a pair, and so has an unknown of its own.
    pub is_private: &'a dyn Fn(Value) -> bool,
    pub number: u8,
}

impl Instance<'_> {
    /// For a question about a single execution.
    pub(crate) const ONLY: Instance<'static> = Instance { is_private: &|_| false, number: 0 };

    fn key(&self, value: Value) -> (Value, u8) {
        (value, if (self.is_private)(value) { self.number } else { 0 })
    }
}

/// A system under construction.
pub(crate) struct Constraints<'a> {
    pub system: System,
    pub expansions: &'a mut Expansions,
    unknowns: FxHashMap<(Value, u8), Var>,
    mentioned: FxHashSet<Value>,
}

impl<'a> Constraints<'a> {
    pub(crate) fn new(expansions: &'a mut Expansions) -> Self {
        Self { system: System::default(), expansions, unknowns: FxHashMap::default(), mentioned: FxHashSet::default() }
    }

    pub(crate) fn unknown(&mut self, value: Value, instance: &Instance) -> Var {
        self.mentioned.insert(value);
        *self.unknowns.entry(instance.key(value)).or_insert_with(|| self.system.add_variable())
    }

    /// The form of an expression that `expansions` gave.
    pub(crate) fn expanded_form(&mut self, ir: &Ir, expr: &AffineExpr, instance: &Instance) -> Linear {
        linear_form(&mut self.system, expr, &mut |system, variable| {
            let value = self.expansions.value(variable.operand_index(0));
            self.mentioned.insert(value);
            let unknown = *self.unknowns.entry(instance.key(value)).or_insert_with(|| system.add_variable());
            if value.defining_op(ir).is_some_and(|op| op.model::<dyn SizeQuery>(ir).is_some()) {
                system.require_at_most(0, unknown);
            }
            unknown.into()
        })
    }

    /// The form of each result of a map.
    pub(crate) fn forms(&mut self, ir: &Ir, applied: &AppliedMap, instance: &Instance) -> Vec<Linear> {
        let results = self.expansions.results(ir, &applied.map, &applied.operands);
        results.iter().map(|result| self.expanded_form(ir, result, instance)).collect()
    }

    /// Adds what the loops and conditions around `op` guarantee whenever it runs. It goes last: a loop that is known to
    /// run, and whose variable nothing has mentioned, is left out.
    pub(crate) fn assume_reached(&mut self, ir: &Ir, op: Op, instance: &Instance) {
        for (region, owner) in enclosing_regions(ir, op).into_iter().rev() {
            let always_runs = owner.cast::<For>(ir).filter(|op| op.plain_trip_count(ir) > Some(0));
            if always_runs.is_some_and(|op| !self.mentioned.contains(&op.induction_variable(ir))) {
                continue;
            }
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
        let upper = self.forms(ir, &variable.upper, instance);
        upper.into_iter().for_each(|bound| self.system.require_less(unknown, bound));
    }
}

/// Whether each upper bound is proven to exceed each lower bound by at least `gap` wherever the loop is reached.
pub(crate) fn spans_at_least(ir: &Ir, op: For, gap: i64) -> bool {
    if let Some((lower, upper)) = op.constant_bounds(ir) {
        return i128::from(upper) - i128::from(lower) >= gap.into();
    }
    let expansions = &mut Expansions::default();
    let mut facts = Constraints::new(expansions);
    let [lower, upper] = [op.lower(ir), op.upper(ir)].map(|bound| facts.forms(ir, &bound, &Instance::ONLY));
    facts.assume_reached(ir, op.0, &Instance::ONLY);
    let holds = |span: Linear| facts.system.implies(&(span - gap), &mut Budget::default()) == Ok(true);
    upper.iter().all(|upper| lower.iter().all(|lower| holds(upper - lower)))
}
