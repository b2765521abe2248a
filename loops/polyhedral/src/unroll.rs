//! `--affine-loop-unroll`.

use purlin_arith::Constant;
use purlin_interfaces::{Function, require};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::pass::{PassDef, PassOptions, from_local_fn};
use purlin_ir::{Point, Rewriter, Value, ensure};
use purlin_passes::{Growth, continue_in_copy, repeat_body, replace_by_block};

use crate::inner_first;
use purlin_affine::{AppliedMap, Apply, For, Roles};

#[derive(PassOptions)]
struct UnrollOptions {
    /// How many copies of the body to make; -1 unrolls fully.
    #[option(name = "unroll-factor", default = "4")]
    factor: i64,
    /// Fully unroll a loop that is shorter than the factor.
    #[option(name = "unroll-up-to-factor")]
    up_to: bool,
    /// How often to unroll the loops that are innermost by then.
    #[option(name = "unroll-num-reps", default = "1")]
    repetitions: usize,
    /// With a factor of -1, unroll all loops of at most this many iterations.
    #[option(name = "unroll-full-threshold")]
    threshold: Option<u64>,
    /// Fully unroll a loop that would need a clean-up loop.
    #[option(name = "cleanup-unroll")]
    avoids_cleanup: bool,
}

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-loop-unroll",
    summary: "Unroll innermost affine loops",
    anchor: Some("func.func"),
    options: UnrollOptions::DECLARED,
    build: |_, options| {
        let UnrollOptions { factor, up_to, repetitions, threshold, avoids_cleanup } = options.read()?;
        ensure!(factor > 0 || factor == -1, "'unroll-factor' must be positive or -1, found {factor}");
        let threshold = threshold.filter(|_| factor == -1);
        let unroll =
            move |rw: &mut Rewriter, op: For, growth: &mut Growth| match (u64::try_from(factor), op.trip_count(rw)) {
                (Ok(factor), Some(trips)) if up_to && trips < factor => unroll_fully(rw, op, growth),
                (Ok(factor), _) if factor == 1 || up_to || !avoids_cleanup || op.runs_a_multiple_of(rw, factor) => {
                    unroll_by_factor(rw, op, factor, growth)
                }
                _ => unroll_fully(rw, op, growth),
            };
        from_local_fn(move |rw, root| {
            let growth = &mut Growth::of(rw, root);
            for _ in 0..repetitions {
                let mut loops = inner_first::<For>(rw, root);
                loops.retain(|op| match threshold {
                    Some(most) => op.trip_count(rw).is_some_and(|trips| trips <= most),
                    None => !op.region(rw).walk(rw).any(|nested| nested.is::<For>(rw)),
                });
                if loops.into_iter().filter_map(|op| unroll(rw, op, growth)).count() == 0 {
                    break;
                }
            }
            Ok(())
        })
    },
};

/// Replaces a loop that runs exactly once by its body.
pub fn promote_single_iteration(rw: &mut Rewriter, op: For) -> Option<()> {
    require(op.trip_count(rw) == Some(1))?;
    rw.before(op.0);
    let (variable, lower) = (op.induction_variable(rw), op.lower(rw));
    let first = match lower.map.as_single_constant() {
        _ if variable.is_unused(rw) => variable,
        Some(constant) => {
            let entry = Function::around(rw, op.0).and_then(|function| function.body(rw)).map(|body| body.entry(rw));
            rw.at(entry.map_or(rw.point, |entry| Point::start(rw, entry)), |rw| Constant::index(rw, constant))
        }
        None if lower.map == AffineMap::identity(1) => lower.operands[0],
        None => lower.build(rw, Apply::DEF),
    };
    replace_by_block(rw, op.0, op.body(rw), &[&[first], op.inits(rw)].concat())
}

/// Replaces a loop by a copy of its body for each iteration. It is `None` if their number is not known.
pub fn unroll_fully(rw: &mut Rewriter, op: For, growth: &mut Growth) -> Option<()> {
    match op.trip_count(rw)? {
        0 => Some(()),
        trips => unroll_by_factor(rw, op, trips, growth),
    }
}

/// Makes each iteration do the work of `factor`, and adds a loop for those that are left over. It is `None`, and
/// nothing has changed, if the loop is shorter than that or its bounds or `growth` do not allow it.
pub fn unroll_by_factor(rw: &mut Rewriter, op: For, factor: u64, growth: &mut Growth) -> Option<()> {
    let (step, size) = (op.step(rw), op.region(rw).walk(rw).count() as u64 - 1);
    if factor > 1 && size > 0 {
        let new_step = step.checked_mul(factor.try_into().ok()?)?;
        require(op.trip_count(rw).is_none_or(|trips| trips >= factor))?;
        require(growth.take(size.saturating_mul(factor).try_into().ok()?))?;
        if !op.runs_a_multiple_of(rw, factor) {
            split_off_remainder(rw, op, factor as i64)?;
        }
        op.set_step(rw, new_step);
        rw.location = op.0.location(rw);
        repeat_body(rw, op.body(rw), factor, |rw, variable, copy| advance(rw, variable, copy as i64 * step));
    }
    if factor == 1 || size > 0 {
        promote_single_iteration(rw, op);
    }
    Some(())
}

/// Builds a loop's variable plus a constant.
pub(crate) fn advance(rw: &mut Rewriter, variable: Value, distance: i64) -> Value {
    Apply::build(rw, &[variable], &AffineMap::new(1, 0, [AffineExpr::Dim(0) + distance])).result(rw)
}

/// Ends the loop after a multiple of `factor` iterations, and lets a copy of it do the rest.
pub(crate) fn split_off_remainder(rw: &mut Rewriter, op: For, factor: i64) -> Option<()> {
    let (counts, lower) = (op.trip_counts(rw).filter(|counts| counts.map.num_results() == 1)?, op.lower(rw));
    let both = AppliedMap::concat([&lower, &counts]);
    let [first, count] = both.map.results() else { return None };
    let (end, roles) = (first + (count - count.modulo(factor)) * op.step(rw), &mut Roles::default());
    let split = both.with_results([end]).composed(rw, roles).canonical(rw, roles);
    // With the upper bound below the lower one, the split is lower still, and the copy must not start there.
    let is_ordered = crate::dependence::spans_at_least(rw, op, 0);
    let start = if is_ordered { split.clone() } else { AppliedMap::concat([&split, &lower]).canonical(rw, roles) };
    let rest = For(continue_in_copy(rw, op.0));
    rest.set_lower(rw, &start);
    op.set_upper(rw, &split);
    promote_single_iteration(rw, rest);
    Some(())
}
