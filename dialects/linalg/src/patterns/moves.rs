//! Ops that only move elements: removing those that change nothing, and merging the others.

use purlin_interfaces::{MixedList, require, sizes_of};
use purlin_ir::{Attr, Context, Ir, Op, OpDef, OpView, Rewriter, Shape, Type, Value, Values};
use purlin_passes::PatternSet;
use purlin_tensor as tensor;

use crate::ops::*;
use crate::{Structured, build_named};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add_for(ctx, &[Generic::DEF, Broadcast::DEF, Transpose::DEF, CopyElements::DEF], erase_identity);
    set.add(ctx, erase_empty_iteration_space);
    set.add(ctx, transpose_of_transpose);
    set.add(ctx, transpose_of_broadcast);
    set.add(ctx, broadcast_of_broadcast);
}

/// Removes an op that yields its operands' elements in place.
fn erase_identity(rw: &mut Rewriter, op: Op) -> Option<()> {
    let view = Structured(op);
    let body = view.body(rw);
    require(body.first_op(rw) == body.last_op(rw))?;
    // A map such as `(d0) -> (d0, d0)` leaves elements of the init as they were.
    require(view.maps(rw).iter().all(|&map| map == view.map(rw, 0) && map.is_permutation()))?;
    let source =
        |yielded: &Value| (yielded.argument_of(rw) == Some(body)).then(|| op.operand(rw, yielded.position(rw)));
    let sources: Values = view.yielded(rw).iter().map(source).collect::<Option<_>>()?;
    if view.is_on_buffers(rw) || op.is::<CopyElements>(rw) {
        require(!sources.is_empty() && *sources == *view.inits(rw))?;
    }
    let agree = |(source, result): (&Value, Type)| {
        source.ty(rw).is_tensor(rw) && source.ty(rw).encoding(rw) == result.encoding(rw)
    };
    require(sources.iter().zip(op.result_types(rw)).all(agree))?;
    tensor::Cast::replace(rw, op, &sources);
    Some(())
}

fn erase_empty_iteration_space(rw: &mut Rewriter, op: Structured) -> Option<()> {
    let is_empty = |operand: &Value| operand.ty(rw).is_memref(rw) && operand.ty(rw).shape(rw).contains(&0);
    require(op.0.operands(rw).iter().any(is_empty))?;
    rw.erase_op(op.0);
    Some(())
}

/// Builds a `transpose` or a `broadcast` with its list of dimensions.
fn build_move(rw: &mut Rewriter, def: &'static OpDef, input: Value, init: Value, dims: &[i64]) -> Option<Op> {
    let property = (def.signature.properties[0].name, Attr::int_array(rw, Type::I64, dims));
    build_named(rw, def, &[input], init, &[property]).ok().map(Structured::op)
}

/// The `T` that defines the input of `outer`, if both only move elements.
fn inner_move<T: OpView>(ir: &Ir, outer: Op) -> Option<T> {
    let inner = outer.operand(ir, 0).defining_op(ir).filter(|inner| inner.is::<T>(ir))?;
    [inner, outer].iter().all(|&op| Structured(op).only_moves_input(ir)).then(|| T::wrap(inner))
}

fn transpose_of_transpose(rw: &mut Rewriter, outer: Transpose) -> Option<()> {
    let inner: Transpose = inner_move(rw, outer.0)?;
    let permutation: Shape = outer.permutation(rw).iter().map(|&dim| inner.permutation(rw)[dim as usize]).collect();
    outer.set_permutation(rw, &permutation);
    outer.set_input(rw, inner.input(rw));
    Some(())
}

/// Transposes first, while the tensor is still small.
fn transpose_of_broadcast(rw: &mut Rewriter, transpose: Transpose) -> Option<()> {
    transpose.input(rw).only_use(rw)?;
    let broadcast: Broadcast = inner_move(rw, transpose.0)?;
    let (added, order, input) = (broadcast.dimensions(rw), transpose.permutation(rw), broadcast.input(rw));
    let moved: Shape =
        added.iter().filter_map(|dim| order.iter().position(|from| from == dim)).map(|at| at as i64).collect();
    let in_input = |&dim: &i64| dim - added.iter().filter(|&&other| other < dim).count() as i64;
    let permutation: Shape = order.iter().filter(|dim| !added.contains(dim)).map(in_input).collect();
    let sizes = sizes_of(rw, input);
    let sizes: MixedList = permutation.iter().map(|&dim| sizes[dim as usize]).collect();
    let init = tensor::Empty::of(rw, &sizes, input.ty(rw).element(rw));
    let small = build_move(rw, Transpose::DEF, input, init, &permutation)?.result(rw, 0);
    let new = build_move(rw, Broadcast::DEF, small, transpose.init(rw), &moved)?;
    rw.replace_op_with(transpose.0, new);
    Some(())
}

fn broadcast_of_broadcast(rw: &mut Rewriter, outer: Broadcast) -> Option<()> {
    let inner: Broadcast = inner_move(rw, outer.0)?;
    let rank = outer.init(rw).ty(rw).rank(rw) as i64;
    let kept: Shape = (0..rank).filter(|dim| !outer.dimensions(rw).contains(dim)).collect();
    let mut added: Shape = inner.dimensions(rw).iter().map(|&dim| kept[dim as usize]).collect();
    added.extend_from_slice(outer.dimensions(rw));
    added.sort_unstable();
    outer.set_dimensions(rw, &added);
    outer.set_input(rw, inner.input(rw));
    Some(())
}
