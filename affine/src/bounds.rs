//! What the ops say about indices and sizes, for value bounds.

use purlin_ir::affine::AffineExpr;
use purlin_ir::number::IntComparison;
use purlin_ir::{Context, Ir, Op, Region};
use purlin_value_bounds::{Condition, Facts, Guard, Quantity, Term, ValueBounds};

use crate::{AppliedMap, DelinearizeIndex, For, If, LinearizeIndex, MapOp, Max, Parallel};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn ValueBounds, MapOp>(&map_result);
    ctx.attach_to::<dyn ValueBounds>(&[For::DEF, Parallel::DEF], &loop_variable);
    ctx.attach::<dyn ValueBounds, LinearizeIndex>(&linear_index);
    ctx.attach::<dyn ValueBounds, DelinearizeIndex>(&digit);
    ctx.attach::<dyn Guard, If>(&SetGuard);
}

struct SetGuard;

impl Guard for SetGuard {
    fn inside(&self, ir: &Ir, op: Op, region: Region) -> Option<Condition> {
        let (set, tested) = (If(op).condition(ir), If(op).tested(ir));
        let constraints = set.constraints().iter().enumerate().map(|(position, constraint)| {
            let comparison = if constraint.is_equality { IntComparison::Eq } else { IntComparison::Sge };
            Condition::compare(Term::of_map(&tested.map, position, &tested.operands), comparison, 0)
        });
        let is_member = Condition::All(constraints.collect());
        Some(if region.position(ir) == 0 { is_member } else { is_member.negated() })
    }
}

fn results(facts: &mut Facts, AppliedMap { map, operands }: &AppliedMap) -> Vec<AffineExpr> {
    (0..map.num_results()).map(|result| facts.of(Term::of_map(map, result, operands))).collect()
}

fn extreme(facts: &mut Facts, applied: &AppliedMap, is_max: bool) -> AffineExpr {
    match results(facts, applied) {
        mut only if only.len() == 1 => only.remove(0),
        all if is_max => facts.max(all),
        all => facts.min(all),
    }
}

fn map_result(facts: &mut Facts, op: Op, _: Quantity) {
    let value = extreme(facts, &MapOp(op).applied(facts.ir), op.is::<Max>(facts.ir));
    facts.equals(value);
}

fn loop_variable(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, position) = (facts.ir, subject.value().position(facts.ir));
    let (lower, upper, step) = match op.cast::<For>(ir) {
        _ if subject.value().argument_of(ir).is_none() => return,
        Some(_) if position > 0 => return,
        Some(op) => (op.lower(ir), op.upper(ir), op.step(ir)),
        None => (
            Parallel(op).lower_bounds(ir).swap_remove(position),
            Parallel(op).upper_bounds(ir).swap_remove(position),
            Parallel(op).steps(ir)[position],
        ),
    };
    let (lower, uppers) = (extreme(facts, &lower, true), results(facts, &upper));
    facts.counts(lower, &uppers, &step.into());
}

/// The sizes of the digits after the one at `position`, of `count` in all.
fn inner_sizes(facts: &mut Facts, basis: &[purlin_interfaces::Mixed], count: usize, position: usize) -> AffineExpr {
    basis[basis.len() + position + 1 - count..]
        .iter()
        .fold(1.into(), |product: AffineExpr, &size| product * facts.of(size))
}

fn linear_index(facts: &mut Facts, op: Op, _: Quantity) {
    let (ir, op) = (facts.ir, LinearizeIndex(op));
    let (digits, basis) = (op.multi_index(ir), op.basis(ir));
    let sum = (0..digits.len()).map(|at| facts.of(digits[at]) * inner_sizes(facts, &basis, digits.len(), at)).sum();
    facts.equals(sum);
    if op.disjoint(ir) && basis.len() == digits.len() {
        let total = inner_sizes(facts, &basis, digits.len(), 0) * facts.of(basis[0]);
        facts.at_most(total - 1);
    }
}

fn digit(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, op) = (facts.ir, DelinearizeIndex(op));
    let (count, basis, position) = (op.multi_index(ir).len(), op.basis(ir), subject.value().position(ir));
    let mut index = facts.of(op.linear_index(ir));
    if position > 0 {
        index = index.modulo(inner_sizes(facts, &basis, count, position - 1));
    } else if basis.len() == count {
        let outermost = facts.of(basis[0]);
        facts.at_most(outermost - 1);
    }
    let value = index.floor_div(inner_sizes(facts, &basis, count, position));
    facts.equals(value);
}
