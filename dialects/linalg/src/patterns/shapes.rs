//! Spreading what is known of sizes between an op's operands and results.

use purlin_interfaces::{PatternSet, require};
use purlin_ir::{Context, DYNAMIC, Op, OpView, Point, Rewriter, Shape, Types, Value, Values};
use purlin_shaped::rebuild;
use purlin_shaped::sizes::known;
use purlin_tensor::{self as tensor, Cast};

use crate::ops::Softmax;
use crate::{Structured, indexed_shape};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    let destination_style = [Structured::DEFS, &[Softmax::DEF]].concat();
    set.add(ctx, infer_static_sizes);
    set.add_for(ctx, &destination_style, tensor::absorb_tensor_casts);
    set.add(ctx, cast_of_result);
}

/// Replaces `op` by one with `operands`, whose types differ only in what they know. Returns the new op.
fn with_operands(rw: &mut Rewriter, op: Structured, operands: &[Value]) -> Op {
    let types: Types = rw.types_of(&operands[op.num_inputs(rw)..]);
    let new = rebuild(rw, op.0, operands, &types);
    let results = Values::from_slice(new.results(rw));
    Cast::replace(rw, op.0, &results);
    new
}

/// Gives each dynamic dimension the static size that another operand has for the same loop.
fn infer_static_sizes(rw: &mut Rewriter, op: Structured) -> Option<()> {
    let old = Values::from_slice(op.0.operands(rw));
    require(!op.is_on_buffers(rw) && old.iter().any(|operand| indexed_shape(rw, operand.ty(rw)).contains(&DYNAMIC)))?;
    let loops =
        |map: &&purlin_ir::affine::AffineMap| map.dim_positions().filter(|_| map.is_projected_permutation(false));
    let loops: Vec<_> = op.maps(rw).iter().map(loops).collect::<Option<_>>()?;
    let mut extents = vec![None; op.num_loops(rw)];
    for (&operand, loops) in old.iter().zip(&loops) {
        let shape = indexed_shape(rw, tensor::more_static_source(rw, operand).unwrap_or(operand).ty(rw));
        loops.iter().zip(shape).for_each(|(&dim, &size)| extents[dim] = extents[dim].or(known(size)));
    }
    let refine = |(&operand, loops): (&Value, &Vec<usize>)| {
        let ty = operand.ty(rw);
        let sizes = loops
            .iter()
            .zip(indexed_shape(rw, ty))
            .map(|(&dim, &size)| known(size).or(extents[dim]).unwrap_or(DYNAMIC));
        let sizes: Shape = sizes.collect();
        if sizes[..] == *indexed_shape(rw, ty) { operand } else { Cast::to(rw, ty.with_shape(rw, &sizes), operand) }
    };
    let new: Values = old.iter().zip(&loops).map(refine).collect();
    require(new != old)?;
    with_operands(rw, op, &new);
    Some(())
}

/// Moves a cast of a result to its init. The cast must be in the op's block, or it may not hold wherever the op runs.
fn cast_of_result(rw: &mut Rewriter, cast: Cast) -> Option<()> {
    let (result, ty) = (cast.source(rw), cast.dest(rw).ty(rw));
    let (op, position) = (result.defined_by::<Structured>(rw)?, result.position(rw));
    require(tensor::types::refines(rw, ty, result.ty(rw)) && op.0.parent_block(rw) == cast.0.parent_block(rw))?;
    (rw.point, rw.location) = (Point::Before(op.0), op.0.location(rw));
    let (mut operands, init) = (Values::from_slice(op.0.operands(rw)), op.num_inputs(rw) + position);
    operands[init] = Cast::to(rw, ty, operands[init]);
    let new = with_operands(rw, op, &operands).result(rw, position);
    rw.replace_op(cast.0, &[new]);
    Some(())
}
