//! `--affine-loop-normalize`.

use purlin_ir::affine::AffineMap;
use purlin_ir::pass::{PassDef, PassOptions, from_local_fn};
use purlin_ir::{Op, Point, Rewriter, Value};

use crate::promote_single_iteration;
use purlin_affine::{AppliedMap, Apply, For, Parallel, Roles};

#[derive(PassOptions)]
struct NormalizeOptions {
    /// Replace a loop that runs once by its body.
    #[option(name = "promote-single-iter")]
    promotes: bool,
}

pub(crate) static PASS: PassDef = PassDef {
    name: "affine-loop-normalize",
    summary: "Make affine loops start at 0 and step by 1",
    anchor: Some("func.func"),
    options: NormalizeOptions::DECLARED,
    build: |_, options| {
        let NormalizeOptions { promotes } = options.read()?;
        from_local_fn(move |rw, root| {
            for op in root.walk_post_order(rw).collect::<Vec<Op>>() {
                match (op.cast::<For>(rw), op.cast::<Parallel>(rw)) {
                    (Some(op), _) if !promotes || promote_single_iteration(rw, op).is_none() => normalize_for(rw, op),
                    (_, Some(op)) => normalize_parallel(rw, op),
                    _ => {}
                }
            }
            Ok(())
        })
    },
};

/// Gives the users of `variable`, which now counts iterations, `lower + variable * step`.
fn rescale(rw: &mut Rewriter, variable: Value, lower: &AppliedMap, step: i64, simplifies: bool) {
    let both = AppliedMap::concat([lower, &AppliedMap::new(&AffineMap::identity(1), &[variable])]);
    let old = both.with_results([&both.map.results()[0] + &both.map.results()[1] * step]);
    let old = if simplifies { old.composed(rw, &mut Roles::default()) } else { old }.build(rw, Apply::DEF);
    rw.replace_uses_if(variable, old, |ir, operand| Some(operand.user(ir)) != old.defining_op(ir));
}

/// Makes a loop start at 0 and step by 1, unless its lower bound is a maximum, or a bound is huge.
pub fn normalize_for(rw: &mut Rewriter, op: For) {
    let (lower, step) = (op.lower(rw), op.step(rw));
    let Some(counts) = op.trip_counts(rw).filter(|_| lower.map.as_single_constant() != Some(0) || step != 1) else {
        return;
    };
    op.set_upper(rw, &counts.canonical(rw, &mut Roles::default()));
    op.set_lower(rw, &AppliedMap::constant(0));
    op.set_step(rw, 1);
    (rw.point, rw.location) = (Point::start(rw, op.body(rw)), op.0.location(rw));
    rescale(rw, op.induction_variable(rw), &lower, step, true);
}

/// Makes all loops of a nest start at 0 and step by 1, unless some bound is a minimum or a maximum, or huge.
pub fn normalize_parallel(rw: &mut Rewriter, op: Parallel) {
    let ([lower, upper], steps) = (op.joined_bounds(rw), op.steps(rw));
    let is_normal =
        steps.iter().all(|&step| step == 1) && lower.map.results().iter().all(|start| start.as_const() == Some(0));
    if is_normal || lower.map.num_results() + upper.map.num_results() > 2 * steps.len() {
        return;
    }
    let both = AppliedMap::concat([&upper, &lower]);
    let (ends, starts) = both.map.results().split_at(steps.len());
    let roles = &mut Roles::default();
    if both.clone().composed(rw, roles).has_huge_constant() {
        return;
    }
    let spans = both
        .with_results(ends.iter().zip(starts).map(|(end, start)| end - start))
        .composed(rw, roles)
        .canonical(rw, roles);
    let counts = spans.with_results(spans.map.results().iter().zip(&steps).map(|(span, &step)| span.ceil_div(step)));
    let body = op.region(rw).entry(rw);
    (rw.point, rw.location) = (Point::start(rw, body), op.0.location(rw));
    for (at, start) in op.lower_bounds(rw).iter().enumerate() {
        rescale(rw, body.argument(rw, at), start, steps[at], false);
    }
    op.set_joined_bounds(rw, &[AppliedMap::default().with_results(steps.iter().map(|_| 0.into())), counts]);
    op.set_steps(rw, steps.iter().map(|_| 1).collect());
}
