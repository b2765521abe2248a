//! Reading a size or an element from where it came from.

use purlin_arith::IndexCast;
use purlin_interfaces::{is_effect_free, queried_dim, require, tied_init};
use purlin_ir::{Context, Mapping, Rewriter, Type, Value, Values};
use purlin_passes::PatternSet;
use purlin_shaped::{UPDATE_CHAIN, start_of_chain};

use crate::ops::*;

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    set.add(ctx, dim_of_same_sized);
    set.add(ctx, dim_of_empty);
    set.add(ctx, dim_of_reshape);
    set.add(ctx, extract_of_cast);
    set.add(ctx, extract_of_generate);
    set.add(ctx, extract_of_index_cast);
}

pub(super) fn dim_of_forgetful_cast(rw: &mut Rewriter, dim: Dim) -> Option<()> {
    dim.set_source(rw, crate::more_static_source(rw, dim.source(rw))?);
    Some(())
}

/// A cast, and an op in destination-passing style, keep the sizes of an operand.
fn dim_of_same_sized(rw: &mut Rewriter, dim: Dim) -> Option<()> {
    let init = |tensor: Value| Some(tied_init(rw, tensor)?.value(rw));
    let origin = match dim.source(rw).defined_by::<Cast>(rw) {
        Some(cast) => cast.source(rw),
        None => start_of_chain(init(dim.source(rw))?, init)?,
    };
    require(origin.ty(rw).ranked_shape(rw).is_none_or(|shape| !shape.is_empty()))?;
    dim.set_source(rw, origin);
    Some(())
}

fn dim_of_empty(rw: &mut Rewriter, dim: Dim) -> Option<()> {
    let (source, position) = queried_dim(rw, dim.0)?;
    let size = source.defined_by::<Empty>(rw)?.sizes(rw)[position].as_value()?;
    rw.replace_op(dim.0, &[size]);
    Some(())
}

fn dim_of_reshape(rw: &mut Rewriter, dim: Dim) -> Option<()> {
    let shape = dim.source(rw).defined_by::<Reshape>(rw)?.shape(rw);
    let mut size = Extract::build(rw, shape, &[dim.index(rw)]).result(rw);
    if size.ty(rw) != Type::INDEX {
        size = IndexCast::build(rw, Type::INDEX, size).result(rw);
    }
    rw.replace_op(dim.0, &[size]);
    Some(())
}

fn extract_of_cast(rw: &mut Rewriter, extract: Extract) -> Option<()> {
    let source = extract.tensor(rw).defined_by::<Cast>(rw)?.source(rw);
    require(source.ty(rw).is_ranked(rw))?;
    extract.set_tensor(rw, source);
    Some(())
}

/// Computes the one element instead of the tensor. Were every user to copy a body that reads other tensors, a chain of
/// stencils would double in size with each step, so only a sole user takes such a body.
fn extract_of_generate(rw: &mut Rewriter, extract: Extract) -> Option<()> {
    let generate = extract.tensor(rw).defined_by::<Generate>(rw)?;
    require(
        UPDATE_CHAIN.allows(generate.0.walk(rw).take(UPDATE_CHAIN.get() + 1).count()) && is_effect_free(rw, generate.0),
    )?;
    let reads_tensor = generate.0.walk(rw).any(|op| op.operands(rw).iter().any(|value| value.ty(rw).is_tensor(rw)));
    require(!reads_tensor || extract.tensor(rw).only_use(rw).is_some())?;
    let body = generate.body(rw).entry(rw);
    let mut mapping = Mapping::of(body.arguments(rw), extract.indices(rw));
    let ops: Vec<_> = body.ops(rw).collect();
    let (terminator, computation) = ops.split_last()?;
    computation.iter().for_each(|&op| _ = rw.clone_op(op, &mut mapping));
    rw.replace_op(extract.0, &[mapping.value(terminator.operand(rw, 0))]);
    Some(())
}

fn extract_of_index_cast(rw: &mut Rewriter, extract: Extract) -> Option<()> {
    let source = extract.tensor(rw).defined_by::<IndexCast>(rw)?.input(rw);
    let indices = Values::from_slice(extract.indices(rw));
    let element = Extract::build(rw, source, &indices).result(rw);
    let cast = IndexCast::build(rw, extract.result(rw).ty(rw), element);
    rw.replace_op_with(extract.0, cast);
    Some(())
}
