//! The steps that splitting and unrolling take on any counted loop.

use purlin_interfaces::carried_by;
use purlin_ir::{Block, Mapping, Op, Point, Rewriter, Value, Values};

/// Adds, after a loop, a copy that starts from its results and takes over their uses. The bounds are the caller's to
/// set.
pub fn continue_in_copy(rw: &mut Rewriter, looping: Op) -> Op {
    rw.after(looping);
    let copy = rw.clone_op(looping, &mut Mapping::default());
    for (position, carried) in carried_by(rw, copy).into_iter().enumerate() {
        rw.replace_all_uses(looping.result(rw, position), copy.result(rw, position));
        rw.set_use(carried.init, looping.result(rw, position));
    }
    copy
}

/// Makes a body, which takes a counter and the carried values and yields those, do the work of `factor` iterations.
/// `advance` builds what the counter is so many iterations on.
pub fn repeat_body(
    rw: &mut Rewriter,
    body: Block,
    factor: u64,
    mut advance: impl FnMut(&mut Rewriter, Value, u64) -> Value,
) {
    let ops: Vec<Op> = body.ops(rw).collect();
    let Some((&terminator, ops)) = ops.split_last() else { return };
    let (counter, yielded) = (body.argument(rw, 0), Values::from_slice(terminator.operands(rw)));
    let mut carried = yielded.clone();
    rw.point = Point::Before(terminator);
    for copy in 1..factor {
        let mut mapping = Mapping::of(&body.arguments(rw)[1..], &carried);
        if !counter.is_unused(rw) {
            mapping.insert(counter, advance(rw, counter, copy));
        }
        ops.iter().for_each(|&op| _ = rw.clone_op(op, &mut mapping));
        carried = mapping.values(&yielded);
    }
    rw.set_operands(terminator, &carried);
}
