//! The ops on loops, and on the allocations and affine ops in them.

use super::schedules::{on_ops, on_scopes};
use purlin_ir::number::IntComparison;
use purlin_ir::{Context, Op, Result, Rewriter, SymbolTables, Type};
use purlin_scf::{For, Forall};
use purlin_value_bounds::{Analysis, Condition};

use crate::ops::*;
use crate::{Failure, Outcome, Step, abort, decline};

pub(super) fn register(ctx: &mut Context) {
    super::attach(
        ctx,
        &[
            (ForallToFor::DEF, &forall_to_for),
            (LoopOutline::DEF, &outline),
            (LoopPeel::DEF, &peel),
            (LoopUnroll::DEF, &unroll),
            (ForallToParallel::DEF, &forall_to_parallel),
            (PromoteIfOneIteration::DEF, &promote_if_one_iteration),
            (UnrollAndJam::DEF, &unroll_and_jam),
            (Coalesce::DEF, &|step: &mut Step| on_ops(step, coalesce)),
            (FuseSibling::DEF, &fuse_sibling),
            (MultiBuffer::DEF, &multibuffer),
            (EraseDeadAllocAndStores::DEF, &|step: &mut Step| {
                on_scopes(step, |rw, op| {
                    purlin_vectorize::forward_transfers(rw, op);
                    purlin_tiling::erase_unread_buffers(rw, op);
                })
            }),
            (MakeMemrefLoopIndependent::DEF, &make_loop_independent),
            (MakeTensorLoopIndependent::DEF, &make_loop_independent),
            (SimplifyBoundedAffineOps::DEF, &simplify_bounded),
            (SimplifyMinMaxAffineOps::DEF, &|step: &mut Step| simplify_extrema(step, &[])),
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

fn forall_to_parallel(step: &mut Step) -> Outcome {
    let [target] = step.ops(step.op.operand(step, 0))[..] else { decline!("needs a handle to exactly one op") };
    let forall: Forall = step.expect(target, "an 'scf.forall'")?;
    step.check_counts(("results", step.results.len()), ("loops", 1))?;
    step.rw.before(target);
    let parallel = purlin_lowering::forall_to_parallel(step.rw, forall).map_err(Failure::refusal)?;
    step.give(0, [Op::from(parallel)]);
    Ok(())
}

fn promote_if_one_iteration(step: &mut Step) -> Outcome {
    step.for_each_target(|step, target| {
        if let Some(affine) = target.cast(step) {
            purlin_polyhedral::promote_single_iteration(step.rw, affine);
        } else if let Some(op) = target.cast(step) {
            purlin_loops::promote_single_iteration(step.rw, op);
        } else {
            let forall: Forall = step.expect(target, "a loop")?;
            let [lowers, uppers, steps] =
                forall.bounds(step).map(|list| list.iter().map(|it| it.constant(step)).collect::<Vec<_>>());
            let runs_once = |dim: usize| Some((1..=steps[dim]?).contains(&uppers[dim]?.checked_sub(lowers[dim]?)?));
            if (0..steps.len()).all(|dim| runs_once(dim) == Some(true)) {
                step.rw.before(target);
                purlin_loops::forall_to_for(step.rw, forall)
                    .into_iter()
                    .for_each(|op| _ = purlin_loops::promote_single_iteration(step.rw, op));
            }
        }
        Ok(())
    })
}

fn unroll_and_jam(step: &mut Step) -> Outcome {
    let factor = UnrollAndJam(step.op).factor(step).unsigned_abs();
    step.for_each_target(|step, target| {
        if let Some(affine) = target.cast(step) {
            let jammed = purlin_polyhedral::unroll_and_jam(step.rw, affine, factor, &mut Default::default());
            return jammed.map_err(|reason| {
                Failure::refusal(target.error(step, format!("cannot be unrolled and jammed: {reason}")))
            });
        }
        let target = step.expect(target, "an 'scf.for' or an 'affine.for'")?;
        purlin_loops::unroll_and_jam(step.rw, target, factor).map_err(Failure::refusal)
    })
}

fn coalesce(rw: &mut Rewriter, op: Op) -> Result<Op> {
    if let Some(affine) = op.cast(rw) {
        let mut nest = purlin_polyhedral::perfect_nest(rw, affine);
        let is_plain = |it: &&purlin_affine::For| {
            it.0.results(rw).is_empty() && !it.0.operands(rw).iter().any(|it| it.is_defined_inside(rw, op))
        };
        nest.truncate(nest.iter().take_while(is_plain).count());
        let coalesced = (2..=nest.len()).rev().find_map(|depth| purlin_polyhedral::coalesce(rw, &nest[..depth]));
        return coalesced
            .map(|()| op)
            .ok_or_else(|| op.error(rw, "holds no perfect nest of loops with independent bounds"));
    }
    let outer = op.cast(rw).ok_or_else(|| op.error(rw, "is no 'scf.for' or 'affine.for'"))?;
    purlin_polyhedral::coalesce_scf_nests(rw, outer).map(|()| op)
}

fn fuse_sibling(step: &mut Step) -> Outcome {
    let op = FuseSibling(step.op);
    let (target, source) = (step.only_op(op.target(step))?, step.only_op(op.source(step))?);
    let fused = purlin_loops::fuse_siblings(step.rw, target, source).map_err(Failure::silenceable)?;
    step.give(0, [fused]);
    Ok(())
}

fn multibuffer(step: &mut Step) -> Outcome {
    let (count, is_scratch) = (MultiBuffer(step.op).factor(step), MultiBuffer(step.op).skip_analysis(step));
    // A buffer that is used outside loops is passed over.
    let is_in_loop = |op: Op| {
        op.is::<purlin_memref::Dealloc>(step)
            || op.ancestors(step).any(|it| it.model::<dyn purlin_interfaces::LoopLike>(step).is_some())
    };
    let kept: Vec<_> = step
        .ops(step.op.operand(step, 0))
        .into_iter()
        .filter(|op| op.result(step, 0).users(step).all(is_in_loop))
        .collect();
    for target in kept {
        let target = step.expect(target, "a 'memref.alloc'")?;
        let new = purlin_tiling::multiply_buffer(step.rw, target, count, is_scratch).map_err(Failure::silenceable)?;
        step.give(0, [Op::from(new)]);
    }
    Ok(())
}

fn make_loop_independent(step: &mut Step) -> Outcome {
    let depth = MakeLoopIndependent(step.op).num_loops(step).max(0) as usize;
    on_ops(step, |rw, op| purlin_tiling::make_loop_independent(rw, op, depth))
}

fn simplify_bounded(step: &mut Step) -> Outcome {
    let (op, mut facts) = (SimplifyBoundedAffineOps(step.op), Vec::new());
    for ((&handle, &lower), &upper) in
        op.bounded_values(step).iter().zip(op.lower_bounds(step)).zip(op.upper_bounds(step))
    {
        for maker in step.ops(handle) {
            if *maker.result_types(step) != [Type::INDEX] {
                abort!("needs ops that each produce one index, found '{}'", maker.name(step));
            }
            facts.push(Condition::compare(maker.result(step, 0), IntComparison::Sge, lower));
            facts.push(Condition::compare(maker.result(step, 0), IntComparison::Sle, upper));
        }
    }
    simplify_extrema(step, &facts)
}

fn simplify_extrema(step: &mut Step, facts: &[Condition]) -> Outcome {
    let canonical = purlin_passes::PatternSet::canonical(step);
    step.try_each_target(|step, target| {
        let Some(op) = target.cast::<purlin_affine::MapOp>(step).filter(|_| !target.is::<purlin_affine::Apply>(step))
        else {
            abort!("needs an 'affine.min' or an 'affine.max', found '{}'", target.name(step));
        };
        let mut analysis = Analysis::default();
        let winner = op.winner(step, &mut analysis.at(step, target).assuming(Condition::All(facts.to_vec())));
        step.rw.before(target);
        match winner {
            Some(winner) => op.replace_by(step.rw, &winner),
            None => purlin_passes::apply_patterns_to(step.rw, &[target], &canonical)?,
        }
        Ok(())
    })
}
