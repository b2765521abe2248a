//! Delays ops whose result takes more memory than their inputs until just before it is needed.

use purlin_interfaces::{is_effect_free, tied_result};
use purlin_ir::Limit;
use purlin_ir::{Ir, Op, Point, Rewriter, Value};
use purlin_tensor::Empty;

/// The uses of an input that are checked before its reader is delayed. Past it, the reader stays.
const SUNK_INPUT_USES: Limit = Limit::new("sunk-input-uses", 16);

pub(super) fn sink_growing_ops(rw: &mut Rewriter, root: Op) {
    let candidates = super::candidates(rw, root, |op| grows(rw, op));
    // Last first, so that a chain of them moves together.
    for op in candidates.into_iter().rev() {
        let Some(block) = op.parent_block(rw) else { continue };
        let users = op.result(rw, 0).users(rw).map(|user| block.ancestor_of(rw, user));
        let first = users.reduce(|a, b| a.zip(b).map(|(a, b)| if b.is_before(rw, a) { b } else { a })).flatten();
        if let Some(first) = first.filter(|first| op.is_before(rw, *first)) {
            rw.move_op(op, Point::Before(first));
        }
    }
}

/// Whether keeping the op's inputs alive instead of its result saves memory, or costs none. Nothing may overwrite an
/// input in the meantime, or the delay would cost a copy.
fn grows(ir: &Ir, op: Op) -> bool {
    let [result] = *op.results(ir) else { return false };
    let Some(bytes) = result.ty(ir).byte_size(ir).filter(|_| result.ty(ir).is_tensor(ir)) else { return false };
    let takes_memory = |input: &&Value| {
        input.ty(ir).is_tensor(ir) && input.constant(ir).is_none() && input.defined_by::<Empty>(ir).is_none()
    };
    let inputs = || op.operands(ir).iter().filter(takes_memory);

    let is_smaller = || {
        inputs()
            .try_fold(0u64, |sum, input| sum.checked_add(input.ty(ir).byte_size(ir)?))
            .is_some_and(|sum| sum < bytes)
    };
    let is_left_alone = |input: &Value| {
        SUNK_INPUT_USES.allows(input.uses(ir).take(SUNK_INPUT_USES.get() + 1).count())
            && input.uses(ir).all(|at| at.user(ir) == op || tied_result(ir, at).is_none())
    };
    let captures =
        || op.walk(ir).skip(1).flat_map(|nested| nested.operands(ir)).any(|value| value.ty(ir).is_tensor(ir));
    op.constant(ir).is_none()
        && (super::is_reshape(ir, op) || is_smaller())
        && inputs().all(is_left_alone)
        && is_effect_free(ir, op)
        && !captures()
}
