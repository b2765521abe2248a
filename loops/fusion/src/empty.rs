//! A part or a reshape of a `tensor.empty` is an empty tensor too.

use purlin_interfaces::{reify_sizes, require};
use purlin_ir::{Context, Op, Rewriter, Values};
use purlin_passes::PatternSet;
use purlin_tensor::{CollapseShape, Concat, Empty, ExpandShape, ExtractSlice};

/// Adds the pattern that replaces a slice, a reshape or a concatenation of empty tensors by an empty tensor.
pub fn add_empty_folds(patterns: &mut PatternSet, ctx: &Context) {
    patterns.add_for(ctx, &[ExtractSlice::DEF, ExpandShape::DEF, CollapseShape::DEF, Concat::DEF], rearranged_empty);
}

fn rearranged_empty(rw: &mut Rewriter, op: Op) -> Option<()> {
    let is_empty = |value: &purlin_ir::Value| !value.ty(rw).is_tensor(rw) || value.defined_by::<Empty>(rw).is_some();
    require(op.operands(rw).iter().all(is_empty))?;
    let ty = op.result(rw, 0).ty(rw);
    let open: Vec<usize> = ty.dynamic_dims(rw).collect();
    let sizes = if open.is_empty() { Default::default() } else { reify_sizes(rw, op.result(rw, 0))? };
    let dynamic: Values = open.into_iter().map(|dim| sizes[dim].materialize(rw)).collect();
    let empty = Empty::build(rw, ty, &dynamic);
    rw.replace_op_with(op, empty);
    Some(())
}
