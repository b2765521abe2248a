//! Bounds on the integers that an op computes.

pub use purlin_ir::number::IntRange;
use purlin_ir::{Ir, Op, Rewriter, Value};

/// An op that bounds its integer results, given bounds on its operands. The range of a vector or tensor holds for each
/// of its elements. Induction variables need no model: their bounds come from [`LoopLike`](crate::LoopLike).
///
/// For an op with one result, a `fn(&Ir, Op, &[Option<IntRange>]) -> Option<IntRange>` is a model.
pub trait InferIntRange: Sync {
    /// The range of one result, or `None` for any value. An operand that is not an integer has no range.
    fn result_range(&self, ir: &Ir, op: Op, result: usize, operands: &[Option<IntRange>]) -> Option<IntRange>;

    /// Lets the op keep what an analysis found, such as in an attribute, before a pass acts on that.
    fn annotate(&self, _rw: &mut Rewriter, _op: Op, _range_of: &dyn Fn(Value) -> Option<IntRange>) {}
}

crate::interface!(InferIntRange);

impl<F: Fn(&Ir, Op, &[Option<IntRange>]) -> Option<IntRange> + Sync> InferIntRange for F {
    fn result_range(&self, ir: &Ir, op: Op, _: usize, operands: &[Option<IntRange>]) -> Option<IntRange> {
        self(ir, op, operands)
    }
}

/// The range of an integer that follows from its own op and that op's constant operands, with no analysis.
pub fn local_range(ir: &Ir, value: Value) -> Option<IntRange> {
    let any = |value: Value| IntRange::width_of(ir, value.ty(ir)).map(IntRange::full);
    let known = |&operand: &Value| operand.constant(ir).map_or_else(|| any(operand), |_| local_range(ir, operand));
    let inferred = value.defining_op(ir).and_then(|op| {
        let model = op.model::<dyn InferIntRange>(ir)?;
        model.result_range(ir, op, value.position(ir), &op.operands(ir).iter().map(known).collect::<Vec<_>>())
    });
    any(value).map(|any| inferred.unwrap_or(any))
}
