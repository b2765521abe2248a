//! A transform op, with which a script chooses the loops to unroll.

use purlin::interfaces::LoopLike;
use purlin::prelude::*;
use purlin::transform::{CONSUMES_FIRST, OP_HANDLE, Outcome, Step, decline, register_transform};

use crate::dialect::Repeat;

ops! {
    /// Replaces each `toy.repeat` by a copy of its body for each round.
    op Unroll "transform.toy.unroll" (target: OP_HANDLE) {
        row: &CONSUMES_FIRST;
        format: "$target attr-dict `:` type($target)";
    }
}

pub(crate) fn register(ctx: &mut Context) {
    register_transform(ctx, Unroll::DEF, &|step: &mut Step| step.for_each_target(unroll));
}

const MAX_ROUNDS: u64 = 1000;

fn unroll(step: &mut Step, target: Op) -> Outcome {
    let op: Repeat = step.expect(target, "a 'toy.repeat'")?;
    let rounds = target.require::<dyn LoopLike>(step)?.trip_count(step, target).filter(|&rounds| rounds <= MAX_ROUNDS);
    let Some(rounds) = rounds else { decline!("needs a known count of at most {MAX_ROUNDS}") };
    let rw = &mut *step.rw;
    let (body, terminator) = (op.body(rw), op.terminator(rw));
    let ops: Vec<Op> = body.ops(rw).filter(|&inner| inner != terminator).collect();
    let mut carried = Values::from_slice(op.inits(rw));
    for round in 0..rounds {
        carried.insert(0, purlin::dialects::arith::Constant::index(rw, round as i64));
        let mut mapping = Mapping::of(body.arguments(rw), &carried);
        for &inner in &ops {
            rw.clone_op(inner, &mut mapping);
        }
        carried = mapping.values(terminator.operands(rw));
    }
    rw.replace_op(target, &carried);
    Ok(())
}
