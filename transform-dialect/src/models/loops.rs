//! The `transform.loop` ops.

use purlin_ir::{Context, Op, SymbolTables};
use purlin_scf::{For, Forall};

use crate::ops::*;
use crate::{Failure, Outcome, Step, decline};

pub(super) fn register(ctx: &mut Context) {
    super::attach(
        ctx,
        &[
            (ForallToFor::DEF, &forall_to_for),
            (LoopOutline::DEF, &outline),
            (LoopPeel::DEF, &peel),
            (LoopUnroll::DEF, &unroll),
        ],
    );
}

fn forall_to_for(step: &mut Step) -> Outcome {
    let [target] = step.ops(ForallToFor(step.op).target(step))[..] else {
        decline!("needs a handle to exactly one op")
    };
    let forall: Forall = step.expect(target, "an 'scf.forall'")?;
    step.check_counts(("results", step.results.len()), ("loops", forall.bounds(step)[0].len()))?;
    step.rw.before(target);
    let loops = purlin_loops::forall_to_for(step.rw, forall);
    loops.into_iter().enumerate().for_each(|(position, it)| step.give(position, [Op::from(it)]));
    Ok(())
}

fn outline(step: &mut Step) -> Outcome {
    let (name, mut symbols) = (step.name(LoopOutline(step.op).func_name(step)), SymbolTables::default());
    step.try_each_target(|step, target| {
        step.check_outside_script(target)?;
        let (function, call) = purlin_loops::outline(step.rw, target, name, &mut symbols).map_err(Failure::refusal)?;
        step.give(0, [function.op()]);
        step.give(1, [call.op()]);
        Ok(())
    })
}

fn peel(step: &mut Step) -> Outcome {
    let from_front = LoopPeel(step.op).peel_front(step);
    step.for_each_target(|step, target| {
        let earlier: For = step.expect(target, "an 'scf.for'")?;
        let peel = if from_front { purlin_loops::peel_first_iteration } else { purlin_loops::peel_partial_iteration };
        let Some(later) = peel(step.rw, earlier) else {
            return Err(Failure::refusal(target.error(step, "has no iteration to peel")));
        };
        let (main, peeled) = if from_front { (later, earlier) } else { (earlier, later) };
        step.give(0, [main.op()]);
        step.give(1, [peeled.op()]);
        Ok(())
    })
}

fn unroll(step: &mut Step) -> Outcome {
    let factor = LoopUnroll(step.op).factor(step).unsigned_abs();
    step.for_each_target(|step, target| {
        if let Some(affine) = target.cast(step) {
            let unrolled = purlin_polyhedral::unroll_by_factor(step.rw, affine, factor, &mut Default::default());
            return unrolled
                .ok_or_else(|| Failure::refusal(target.error(step, format!("cannot be unrolled by {factor}"))));
        }
        let target = step.expect(target, "an 'scf.for' or an 'affine.for'")?;
        purlin_loops::unroll(step.rw, target, factor).map_err(Failure::refusal)
    })
}
