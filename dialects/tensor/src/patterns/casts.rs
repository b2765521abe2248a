//! Moving what casts and constants say about sizes into the types of other ops.

use purlin_interfaces::{DestinationStyle, require};
use purlin_ir::{Context, Op, Rewriter, Shape, Types, Value, Values};
use purlin_passes::PatternSet;
use purlin_shaped::sizes::join;
use purlin_shaped::{absorb_casts, fold_dynamic_sizes, rebuild};

use crate::ops::*;
use crate::{more_static_source, types};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, chained_casts);
    set.add(ctx, chained_bitcasts);
    set.add(ctx, cast_of_empty);
    set.add_for(ctx, &[Empty::DEF, Generate::DEF], constant_sizes);
    set.add_for(ctx, &[Insert::DEF], absorb_tensor_casts);
    set.add(ctx, concat_of_one);
    set.add(ctx, refine_concat_inputs);
    set.add(ctx, refine_concat_result);
}

/// Makes a destination-style op use the more static tensors that its operands are casts of.
pub fn absorb_tensor_casts(rw: &mut Rewriter, op: Op) -> Option<()> {
    op.operands(rw).iter().find_map(|&operand| more_static_source(rw, operand))?;
    let inits = op.model::<dyn DestinationStyle>(rw)?.inits(rw, op);
    let operands: Values = op.operands(rw).iter().map(|&old| more_static_source(rw, old).unwrap_or(old)).collect();
    let types: Types = rw.types_of(&operands[inits]).into_iter().filter(|ty| ty.is_tensor(rw)).collect();
    if types == op.result_types(rw) {
        return absorb_casts(rw, op, |ir, _, operand| more_static_source(ir, operand));
    }
    let results = Values::from_slice(rebuild(rw, op, &operands, &types).results(rw));
    Cast::replace(rw, op, &results);
    Some(())
}

/// Skips the middle type, unless it asserts a size that neither end does.
fn chained_casts(rw: &mut Rewriter, outer: Cast) -> Option<()> {
    let source = outer.source(rw).defined_by::<Cast>(rw)?.source(rw);
    let [first, middle, last] = [source, outer.source(rw), outer.dest(rw)].map(|value| value.ty(rw).ranked_shape(rw));
    let ends: Option<Shape> = match (first, last) {
        (Some(first), Some(last)) => Some(join(first, last)?),
        _ => first.or(last).map(Shape::from_slice),
    };
    require(middle.is_none_or(|middle| ends.is_some_and(|ends| join(&ends, middle) == Some(ends))))?;
    outer.set_source(rw, source);
    Some(())
}

fn chained_bitcasts(rw: &mut Rewriter, outer: Bitcast) -> Option<()> {
    let source = outer.source(rw).defined_by::<Bitcast>(rw)?.source(rw);
    require(source.ty(rw).has_compatible_shape(rw, outer.dest(rw).ty(rw)))?;
    outer.set_source(rw, source);
    Some(())
}

fn cast_of_empty(rw: &mut Rewriter, cast: Cast) -> Option<()> {
    let (empty, ty) = (cast.source(rw).defined_by::<Empty>(rw)?, cast.dest(rw).ty(rw));
    require(types::refines(rw, ty, cast.source(rw).ty(rw)))?;
    let sizes = empty.sizes(rw);
    let dynamic: Values = ty.dynamic_dims(rw).filter_map(|dim| sizes[dim].as_value()).collect();
    let new = Empty::build(rw, ty, &dynamic);
    rw.replace_op_with(cast.0, new);
    Some(())
}

fn constant_sizes(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (ty, sizes) = fold_dynamic_sizes(rw, op.result(rw, 0).ty(rw), op.operands(rw))?;
    let new = rebuild(rw, op, &sizes, &[ty]).result(rw, 0);
    Cast::replace(rw, op, &[new]);
    Some(())
}

fn concat_of_one(rw: &mut Rewriter, concat: Concat) -> Option<()> {
    let &[input] = concat.inputs(rw) else { return None };
    Cast::replace(rw, concat.0, &[input]);
    Some(())
}

fn inferred_shape(rw: &Rewriter, concat: Concat) -> Option<Shape> {
    types::concatenated_shape(rw, &concat.0.operand_types(rw), concat.dim(rw) as usize)
}

fn refine_concat_inputs(rw: &mut Rewriter, concat: Concat) -> Option<()> {
    let (mut shape, dim) = (inferred_shape(rw, concat)?, concat.dim(rw) as usize);
    let old = Values::from_slice(concat.inputs(rw));
    let refine = |&input: &Value| {
        shape[dim] = input.ty(rw).shape(rw)[dim];
        Cast::to(rw, input.ty(rw).with_shape(rw, &shape), input)
    };
    let new: Values = old.iter().map(refine).collect();
    require(new != old)?;
    concat.set_inputs(rw, &new);
    Some(())
}

fn refine_concat_result(rw: &mut Rewriter, concat: Concat) -> Option<()> {
    let old = concat.result(rw).ty(rw);
    let ty = old.with_shape(rw, &join(&inferred_shape(rw, concat)?, old.shape(rw))?);
    require(ty != old)?;
    let inputs = Values::from_slice(concat.inputs(rw));
    let new = rebuild(rw, concat.0, &inputs, &[ty]).result(rw, 0);
    Cast::replace(rw, concat.0, &[new]);
    Some(())
}
