//! Peeling: splitting a loop in two so that one part has only full steps, or is only the first iteration.
//!
//! A loop whose upper bound is below its lower one runs no iteration, and neither part may then run one. So the point
//! of the split is clamped, unless the bounds are known to be in order.

use purlin_affine::{AppliedMap, Apply, Max, Min, Roles};
use purlin_interfaces::{Mixed, folded, local_range, require};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::number::IntComparison;
use purlin_ir::pass::{PassDef, PassOptions, from_local_fn};
use purlin_ir::{Ir, Op, OpDef, Rewriter, Type, Value};
use purlin_passes::{GreedyOptions, Growth, PatternSet, apply_patterns, continue_in_copy};
use purlin_scf::For;
use purlin_value_bounds::{Analysis, Condition, Term};

#[derive(PassOptions)]
struct PeelOptions {
    /// Split off the first iteration instead.
    peel_front: bool,
    /// Leave the loops inside a partial iteration whole.
    #[option(default = "true")]
    skip_partial: bool,
}

pub(crate) static SCF_FOR_LOOP_PEELING: PassDef = PassDef {
    name: "scf-for-loop-peeling",
    summary: "Split the last, partial iteration off each scf.for",
    anchor: None,
    options: PeelOptions::DECLARED,
    build: |_, options| {
        let PeelOptions { peel_front: front, skip_partial } = options.read()?;
        from_local_fn(move |rw, root| {
            let loops_in =
                |ir: &Ir, op: Op| op.walk(ir).skip(1).filter_map(|op| op.cast::<For>(ir)).collect::<Vec<_>>();
            let mut pending = loops_in(rw, root);
            pending.reverse();
            let mut growth = Growth::of(rw, root);
            while let Some(op) = pending.pop().filter(|op| growth.take_copies(rw, op.0, 1)) {
                let copy = if front { peel_first_iteration(rw, op) } else { peel_partial_iteration(rw, op) };
                if let Some(copy) = copy.filter(|_| front || !skip_partial) {
                    pending.extend(loops_in(rw, copy.0).into_iter().rev());
                }
            }
            apply_patterns(rw, root, &PatternSet::default(), GreedyOptions::for_cleanup()).map(drop)
        })
    },
};

/// The lower bound, upper bound and step of a loop over signed indices. It is `None` if one is a constant so large that
/// the point of a split could overflow.
fn index_bounds(ir: &Ir, op: For) -> Option<[Value; 3]> {
    require(op.step(ir).ty(ir) == Type::INDEX && !op.unsigned_cmp(ir))?;
    let bounds = [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)];
    let is_huge = |bound: &Value| bound.constant_int(ir).is_some_and(|bound| bound.unsigned_abs() >= 1 << 62);
    (!bounds.iter().any(is_huge)).then_some(bounds)
}

/// Whether `lower + margin <= upper` follows from how each is defined.
fn is_known_below(ir: &Ir, lower: Value, margin: i64, upper: Value) -> bool {
    let extreme = |value, end: usize| local_range(ir, value)?.bounds(true)[end].to_i64().map(i128::from);
    extreme(lower, 1).zip(extreme(upper, 0)).is_some_and(|(lower, upper)| lower + i128::from(margin) <= upper)
}

fn build_over_symbols(rw: &mut Rewriter, def: &'static OpDef, results: &[AffineExpr], symbols: &[Value]) -> Value {
    let value = AppliedMap::new(&AffineMap::new(0, symbols.len(), results.iter().cloned()), symbols).build(rw, def);
    folded(rw, value.defining_op(rw).expect("it was just built"))
}

/// Ends `op` at `split`, and returns a copy that goes on from there.
pub(crate) fn split_at(rw: &mut Rewriter, op: For, split: Value) -> For {
    let rest = For(continue_in_copy(rw, op.0));
    rest.set_lower_bound(rw, split);
    op.set_upper_bound(rw, split);
    rest
}

/// Leaves `op` with its first iteration, and returns a new loop for the others. `None` if there are no others.
pub fn peel_first_iteration(rw: &mut Rewriter, op: For) -> Option<For> {
    let [lower, upper, step] = index_bounds(rw, op)?;
    require(op.trips(rw, &|value| value.constant(rw)).is_none_or(|trips| trips > 1))?;
    let [s0, s1, s2] = [0, 1, 2].map(AffineExpr::symbol);
    rw.before(op.0);
    let split = match is_known_below(rw, lower, 1, upper) {
        true => build_over_symbols(rw, Apply::DEF, &[s0 + s1], &[lower, step]),
        false => build_over_symbols(rw, Min::DEF, &[s0 + s1, s2], &[lower, step, upper]),
    };
    Some(split_at(rw, op, split))
}

/// Leaves `op` with its full steps, and returns a new loop for the partial one. `None` if there never is one.
///
/// Minima and maxima that ask whether the step is full are decided in both loops.
pub fn peel_partial_iteration(rw: &mut Rewriter, op: For) -> Option<For> {
    let bounds @ [lower, upper, step] = index_bounds(rw, op)?;
    let [s0, s1, s2] = [0, 1, 2].map(AffineExpr::symbol);
    let remainder = (s1.clone() - s0.clone()).modulo(s2);
    let known =
        AppliedMap::new(&AffineMap::new(0, 3, [remainder.clone()]), &bounds).composed(rw, &mut Roles::default());
    let largest_step = local_range(rw, step).and_then(|range| range.bounds(true)[1].to_i64());
    require(largest_step.is_none_or(|step| step > 1) && known.as_mixed() != Some(Mixed::Static(0)))?;
    rw.before(op.0);
    let split = match is_known_below(rw, lower, 0, upper) {
        true => build_over_symbols(rw, Apply::DEF, &[s1 - remainder], &bounds),
        false => build_over_symbols(rw, Max::DEF, &[s1 - remainder, s0], &bounds),
    };
    let partial = split_at(rw, op, split);
    for (part, comparison) in [(op, IntComparison::Sge), (partial, IntComparison::Slt)] {
        // The bounds are a maximum of a remainder by a step that may be dynamic, from which no linear reasoning
        // recovers whether the step is full. So the analysis is told.
        let left = Term::from(upper).zip(part.induction_variable(rw), |upper, counter| upper - counter);
        let known = Condition::compare(left, comparison, step);
        for extremum in purlin_affine::extrema_in(rw, part.0) {
            let winner = extremum.winner(rw, &mut Analysis::local().anywhere(rw).assuming(known.clone()));
            winner.into_iter().for_each(|winner| extremum.replace_by(rw, &winner));
        }
    }
    Some(partial)
}
