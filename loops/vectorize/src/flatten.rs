//! Longer rows for a depthwise convolution, whose channels alone may be too few to fill a register.

use purlin_interfaces::require;
use purlin_ir::{Ir, Mapping, Rewriter, Shape, Traits, Value, Values};
use purlin_linalg::{IteratorKind, Structured};
use purlin_vector::{Mask, MultiReduction, ShapeCast};

/// Whether an op slides one window over its first input, and reduces along nothing else.
pub(super) fn is_depthwise_convolution(ir: &Ir, op: Structured) -> bool {
    let reductions = op.iterators(ir).into_iter().filter(|&kind| kind == IteratorKind::Reduction).count();
    let has_window = || op.map(ir, 0).results().iter().any(|index| index.as_binary().is_some());
    op.num_inputs(ir) == 2 && reductions == 1 && has_window()
}

/// Makes one dimension of the last two that a reduction keeps, in it and in the arithmetic that feeds it. A batch in
/// front stays apart.
pub(super) fn merge_kept_dimensions(rw: &mut Rewriter, op: MultiReduction) -> Option<MultiReduction> {
    let (mut reduced, whole) = (op.reduced(rw), op.acc(rw).ty(rw));
    let first = reduced.iter().rposition(|&is_reduced| !is_reduced)?.checked_sub(1)?;
    require(!reduced[first] && Mask::around(rw, op.0).is_none())?;
    reduced.remove(first);
    rw.before(op.0);
    let source = recomputed(rw, op.source(rw), first, &mut Mapping::default());
    let start = merged(rw, op.acc(rw), whole.rank(rw) - 2);
    let dims: Shape = (0..reduced.len()).filter(|&dim| reduced[dim]).map(|dim| dim as i64).collect();
    let new = MultiReduction::build(rw, source, start, op.kind(rw), &dims);
    let result = ShapeCast::to(rw, whole, new.0.result(rw, 0));
    rw.replace_op(op.0, &[result]);
    Some(new)
}

/// A vector with the dimension `first` and the next as one.
fn merged(rw: &mut Rewriter, vector: Value, first: usize) -> Value {
    let mut shape = Shape::from_slice(vector.ty(rw).shape(rw));
    let inner = shape.remove(first + 1);
    shape[first] *= inner;
    ShapeCast::to(rw, vector.ty(rw).with_shape(rw, &shape), vector)
}

/// Like [`merged`], but the casts go before the elementwise ops that compute the vector.
fn recomputed(rw: &mut Rewriter, vector: Value, first: usize, done: &mut Mapping) -> Value {
    if done.value(vector) != vector {
        return done.value(vector);
    }
    let is_on_vectors = |op: &purlin_ir::Op| op.operands(rw).iter().all(|operand| operand.ty(rw).is_vector(rw));
    let maker = vector.defining_op(rw).filter(|op| op.has(rw, Traits::ELEMENTWISE) && op.results(rw).len() == 1);
    let new = match maker.filter(is_on_vectors) {
        Some(op) => {
            for operand in Values::from_slice(op.operands(rw)) {
                purlin_ir::with_stack(|| recomputed(rw, operand, first, done));
            }
            let copy = rw.clone_op(op, done);
            let ty = copy.operand(rw, 0).ty(rw).with_element(rw, vector.ty(rw).element(rw));
            rw.set_type(copy.result(rw, 0), ty);
            copy.result(rw, 0)
        }
        None => merged(rw, vector, first),
    };
    done.insert(vector, new);
    new
}
