//! The canonical forms of reshapes.

use purlin_interfaces::{Mixed, require};
use purlin_ir::{Context, DYNAMIC, Op, Rewriter, Values};
use purlin_passes::PatternSet;
use purlin_shaped::rebuild;

use crate::ops::*;
use crate::{RESHAPES, more_static_source};

pub(super) fn add(set: &mut PatternSet, ctx: &Context) {
    let regroupings = [ExpandShape::DEF, CollapseShape::DEF];
    set.add_for(ctx, &regroupings, compose_reshapes);
    set.add_for(ctx, &regroupings, reshape_of_listed_elements);
    set.add(ctx, expand_of_cast);
    set.add(ctx, collapse_of_cast);
}

fn compose_reshapes(rw: &mut Rewriter, op: Op) -> Option<()> {
    RESHAPES.compose(rw, op)
}

/// A `splat` or `from_elements` can have the new shape from the start.
fn reshape_of_listed_elements(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (source, ty) = (op.operand(rw, 0), op.result(rw, 0).ty(rw));
    let producer =
        source.defining_op(rw).filter(|producer| producer.is::<Splat>(rw) || producer.is::<FromElements>(rw))?;
    require(ty.has_static_shape(rw) && source.ty(rw).has_static_shape(rw))?;
    let elements = Values::from_slice(producer.operands(rw));
    let new = rebuild(rw, producer, &elements, &[ty]);
    rw.replace_op_with(op, new);
    Some(())
}

/// Makes constant output sizes static where the source is a cast of a tensor that knows their product.
fn expand_of_cast(rw: &mut Rewriter, expand: ExpandShape) -> Option<()> {
    let (source, groups, old) = (expand.source(rw), expand.groups(rw), expand.result_sizes(rw));
    let known = more_static_source(rw, source)?.ty(rw).shape(rw);
    let mut sizes = old.clone();
    for dim in groups.iter().zip(known).filter(|(_, size)| **size != DYNAMIC).flat_map(|(group, _)| group.clone()) {
        sizes[dim] = sizes[dim].folded_if(rw, |size| size >= 0);
    }
    let shape = Mixed::split(&sizes).0;
    let collapsed = source.ty(rw).with_shape(rw, &groups.collapse(&shape));
    require(sizes != old && collapsed.has_compatible_shape(rw, source.ty(rw)))?;
    let source = Cast::to(rw, collapsed, source);
    let new = RESHAPES.build_expand(rw, collapsed.with_shape(rw, &shape), source, &groups, &sizes);
    Cast::replace(rw, expand.0, &[new]);
    Some(())
}

fn collapse_of_cast(rw: &mut Rewriter, collapse: CollapseShape) -> Option<()> {
    let (source, groups) = (more_static_source(rw, collapse.source(rw))?, collapse.groups(rw));
    let ty = collapse.result(rw).ty(rw).with_shape(rw, &groups.collapse(source.ty(rw).shape(rw)));
    let new = rebuild(rw, collapse.0, &[source], &[ty]).result(rw, 0);
    Cast::replace(rw, collapse.0, &[new]);
    Some(())
}

pub(super) fn reshape_of_reshape(rw: &mut Rewriter, outer: Reshape) -> Option<()> {
    outer.set_source(rw, outer.source(rw).defined_by::<Reshape>(rw)?.source(rw));
    Some(())
}
