//! The canonical forms of the ops that make tensors or convert them.

use purlin_interfaces::{ReifyShape, queried_dim, require};
use purlin_ir::{Context, Ir, Rewriter, Type, Value, Values};
use purlin_memref as memref;
use purlin_passes::PatternSet;
use purlin_shaped::fold_dynamic_sizes;
use purlin_shaped::sizes::is_at_least_as_static;
use purlin_tensor as tensor;

use crate::ops::*;

pub(crate) fn add_patterns(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, constant_alloc_sizes);
    set.add(ctx, dim_of_alloc_tensor);
    set.add(ctx, dim_of_to_tensor);
    set.add(ctx, dim_of_to_buffer);
    set.add(ctx, load_of_to_buffer);
    set.add(ctx, to_buffer_of_cast);
    set.add(ctx, to_buffer_of_to_tensor);
    set.add_for(ctx, &[MaterializeInDestination::DEF], tensor::absorb_tensor_casts);
}

/// Whether a cast between two ranked memrefs is valid and promises nothing new about the layout.
fn cast_always_succeeds(ir: &Ir, from: Type, to: Type) -> bool {
    let layouts = from.strides_and_offset(ir).zip(to.strides_and_offset(ir));
    memref::types::are_cast_compatible(ir, from, to)
        && layouts.is_some_and(|(from, to)| {
            is_at_least_as_static(&from.0, &to.0) && is_at_least_as_static(&[from.1], &[to.1])
        })
}

/// The contents of a ranked `buffer` as a `ty` of the same rank: by a cast if that always succeeds, and otherwise by a
/// copy into a new allocation. It is `None` if no such buffer can be allocated.
fn cast_or_copy(rw: &mut Rewriter, buffer: Value, ty: Type) -> Option<Value> {
    let from = buffer.ty(rw);
    if from == ty || cast_always_succeeds(rw, from, ty) {
        return Some(memref::Cast::to(rw, ty, buffer));
    }
    require(from.element(rw) == ty.element(rw) && from.has_compatible_shape(rw, ty))?;
    let (strides, offset) = ty.strides_and_offset(rw)?;
    require(ty.layout(rw).is_none() || !strides.iter().chain([&offset]).any(|&part| part == purlin_ir::DYNAMIC))?;
    let dims: Vec<_> = ty.dynamic_dims(rw).collect();
    let sizes: Values = dims.into_iter().map(|dim| memref::Dim::of(rw, buffer, dim)).collect();
    let copy = memref::Alloc::build(rw, ty, &sizes, &[]).memref(rw);
    memref::CopyBuffer::build(rw, buffer, copy);
    Some(copy)
}

fn constant_alloc_sizes(rw: &mut Rewriter, alloc: AllocTensor) -> Option<()> {
    let (ty, sizes) = fold_dynamic_sizes(rw, alloc.result(rw).ty(rw), alloc.dynamic_sizes(rw))?;
    let new = AllocTensor::build(rw, ty, &sizes, None, alloc.size_hint(rw));
    new.set_memory_space(rw, alloc.memory_space(rw));
    tensor::Cast::replace(rw, alloc.0, &[new.result(rw)]);
    Some(())
}

fn dim_of_alloc_tensor(rw: &mut Rewriter, dim: tensor::Dim) -> Option<()> {
    let (source, position) = queried_dim(rw, dim.0)?;
    let alloc = source.defined_by::<AllocTensor>(rw)?.0;
    let size = alloc.model::<dyn ReifyShape>(rw)?.reify_dim(rw, alloc, 0, position)?.materialize(rw);
    rw.replace_op(dim.0, &[size]);
    Some(())
}

fn dim_of_to_tensor(rw: &mut Rewriter, dim: tensor::Dim) -> Option<()> {
    let buffer = dim.source(rw).defined_by::<ToTensor>(rw)?.buffer(rw);
    let new = memref::Dim::build(rw, buffer, dim.index(rw));
    rw.replace_op_with(dim.0, new);
    Some(())
}

fn dim_of_to_buffer(rw: &mut Rewriter, dim: memref::Dim) -> Option<()> {
    let tensor = dim.source(rw).defined_by::<ToBuffer>(rw)?.tensor(rw);
    let new = tensor::Dim::build(rw, tensor, dim.index(rw));
    rw.replace_op_with(dim.0, new);
    Some(())
}

/// Only if nothing may write to the buffer: it is marked read-only, or is only ever loaded from.
fn load_of_to_buffer(rw: &mut Rewriter, load: memref::Load) -> Option<()> {
    let conversion = load.memref(rw).defined_by::<ToBuffer>(rw)?;
    let only_reads = |user: purlin_ir::Op| user.is::<memref::Load>(rw) || user.is::<memref::Dim>(rw);
    require(conversion.read_only(rw) || load.memref(rw).users(rw).all(only_reads))?;
    // All loads go at once, so that the users are looked at once.
    for load in load.memref(rw).users(rw).filter_map(|user| user.cast::<memref::Load>(rw)).collect::<Vec<_>>() {
        let indices = Values::from_slice(load.indices(rw));
        rw.before(load.0);
        let new = tensor::Extract::build(rw, conversion.tensor(rw), &indices);
        rw.replace_op_with(load.0, new);
    }
    Some(())
}

fn to_buffer_of_cast(rw: &mut Rewriter, conversion: ToBuffer) -> Option<()> {
    let source = conversion.tensor(rw).defined_by::<tensor::Cast>(rw)?.source(rw);
    let old = conversion.buffer(rw).ty(rw);
    let ty = Type::memref(rw, source.ty(rw).ranked_shape(rw)?, old.element(rw), old.layout(rw), old.memory_space(rw));
    let new = ToBuffer::build(rw, ty, source);
    new.set_read_only(rw, conversion.read_only(rw));
    let cast = memref::Cast::to(rw, old, new.buffer(rw));
    rw.replace_op(conversion.0, &[cast]);
    Some(())
}

fn to_buffer_of_to_tensor(rw: &mut Rewriter, conversion: ToBuffer) -> Option<()> {
    let (buffer, ty) = (conversion.tensor(rw).defined_by::<ToTensor>(rw)?.buffer(rw), conversion.buffer(rw).ty(rw));
    require(ty.is_ranked(rw))?;
    let new = cast_or_copy(rw, buffer, ty)?;
    rw.replace_op(conversion.0, &[new]);
    Some(())
}
