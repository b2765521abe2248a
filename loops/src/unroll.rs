//! Unrolling an `scf.for`.

use purlin_arith::{AddI, CeilDivUI, Constant, MulI, RemUI, Select, SubI};
use purlin_interfaces::LoopLike;
use purlin_ir::number::ApInt;
use purlin_ir::{Attr, Result, Rewriter, Value};
use purlin_passes::{Growth, Jam, inline_only_path, repeat_body};
use purlin_scf::For;

use crate::for_to_while::is_below_bound;
use crate::peel::split_at;
use crate::siblings::only_reads;

/// Makes each iteration do the work of `factor`, and adds a loop for the iterations that are left over. A loop that
/// then runs once is replaced by its body.
pub fn unroll(rw: &mut Rewriter, op: For, factor: u64) -> Result {
    widen(rw, op, factor, |rw| repeat_body(rw, op.body(rw), factor, advance(op.step(rw))))
}

/// Unrolls a loop by a factor that divides its constant trip count, and runs the copies of each inner `scf.for` as one.
///
/// As iterations then overlap, a loop with such inner ones may only read memory, and may need a carried value only once
/// the inner loops that update it are done.
pub fn unroll_and_jam(rw: &mut Rewriter, op: For, factor: u64) -> Result {
    let refusal = |rw: &Rewriter, reason: &str| op.0.error(rw, format!("cannot be unrolled and jammed: {reason}"));
    let jam = Jam::new(rw, op.body(rw)).map_err(|reason| refusal(rw, reason))?;
    if op.body(rw).ops(rw).any(|inner| inner.is::<For>(rw)) && !only_reads(rw, op.0) {
        return Err(refusal(rw, "its effects would change their order"));
    }
    let trips =
        op.trips(rw, &|value| value.constant(rw)).ok_or_else(|| refusal(rw, "it has no constant trip count"))?;
    let factor = factor.min(trips.max(1));
    if !trips.is_multiple_of(factor) {
        return Err(refusal(rw, "the factor does not divide its trip count"));
    }
    widen(rw, op, factor, |rw| jam.apply(rw, factor, advance(op.step(rw))))
}

/// Builds what a counter is some iterations on.
fn advance(step: Value) -> impl Fn(&mut Rewriter, Value, u64) -> Value {
    move |rw, variable, copy| {
        let steps = Constant::int(rw, step.ty(rw), copy as i64);
        let ahead = MulI::build(rw, step, steps).result(rw);
        AddI::build(rw, variable, ahead).result(rw)
    }
}

/// Makes a loop take `factor` steps at once. `repeat` gives the body their work, while the loop has its old step.
fn widen(rw: &mut Rewriter, op: For, factor: u64, repeat: impl FnOnce(&mut Rewriter)) -> Result {
    let (step, trips) = (op.step(rw), op.0.require::<dyn LoopLike>(rw)?.trip_count(rw, op.0));
    let (ty, size) = (step.ty(rw), op.body(rw).walk(rw).count() as u64 - 1);
    if factor == 0 || (size > 0 && !Growth::default().take_copies(rw, op.0, factor - 1)) {
        return Err(op
            .0
            .error(rw, format!("cannot be unrolled {factor} times: the limit on growth does not allow it")));
    }
    if size == 0 || trips.is_some_and(|trips| trips < factor) {
        return Ok(());
    }
    let times = ApInt::from_u64(ty.bit_width(rw).unwrap_or(64), factor);
    let known_step = step.constant(rw).and_then(|step| step.as_int(rw)).cloned();
    let wide_step = known_step.as_ref().map(|step| step.checked_smul(&times));
    if times.to_i64() != Some(factor as i64) || wide_step == Some(None) {
        return Err(op.0.error(rw, format!("cannot be unrolled {factor} times: its step would overflow")));
    }
    if factor > 1 {
        rw.before(op.0);
        let lower = op.lower_bound(rw).constant(rw).and_then(|lower| lower.as_int(rw)).cloned();
        let (split, wide_step) = match (trips, lower, wide_step.flatten()) {
            (Some(trips), Some(lower), Some(wide_step)) => {
                let end = lower.add(&wide_step.mul(&ApInt::from_u64(times.width(), trips / factor)));
                let mut constant = |value: ApInt| Constant::of(rw, Attr::scalar(rw, ty, value.into()));
                ((trips % factor != 0).then(|| constant(end)), constant(wide_step))
            }
            _ => dynamic_split(rw, op, factor),
        };
        if let Some(rest) = split.map(|split| split_at(rw, op, split)) {
            inline_only_path(rw, rest.0, &[rest.lower_bound(rw)]);
        }
        rw.location = op.terminator(rw).0.location(rw);
        repeat(rw);
        op.set_step(rw, wide_step);
    }
    inline_only_path(rw, op.0, &[op.lower_bound(rw)]);
    Ok(())
}

/// Builds where the whole groups of iterations end, and the step of a group.
fn dynamic_split(rw: &mut Rewriter, op: For, factor: u64) -> (Option<Value>, Value) {
    let (lower, upper, step) = (op.lower_bound(rw), op.upper_bound(rw), op.step(rw));
    let runs = is_below_bound(rw, op, lower);
    let end = Select::build(rw, runs, upper, lower).result(rw);
    let distance = SubI::build(rw, end, lower).result(rw);
    let trips = CeilDivUI::build(rw, distance, step).result(rw);
    let times = Constant::int(rw, step.ty(rw), factor as i64);
    let left_over = RemUI::build(rw, trips, times).result(rw);
    let grouped = SubI::build(rw, trips, left_over).result(rw);
    let covered = MulI::build(rw, grouped, step).result(rw);
    (Some(AddI::build(rw, lower, covered).result(rw)), MulI::build(rw, step, times).result(rw))
}

/// Replaces an `scf.for` that runs once by its body.
pub fn promote_single_iteration(rw: &mut Rewriter, op: For) -> Option<()> {
    purlin_interfaces::require(op.trips(rw, &|value| value.constant(rw)) == Some(1))?;
    let arguments = [&op.0.operands(rw)[..1], &op.0.operands(rw)[3..]].concat();
    purlin_passes::replace_by_block(rw, op.0, op.body(rw), &arguments)
}
