//! The canonical forms of views.

use purlin_arith::Constant;
use purlin_interfaces::{Mixed, MixedList, Slice, require};
use purlin_ir::{Context, Ir, Op, Rewriter, Type, Value};
use purlin_passes::PatternSet;
use purlin_shaped::sizes::known;
use purlin_shaped::{
    conversion_types, fold_dynamic_sizes, folded_slice, has_constant_operands, is_whole, may_fit, static_parts,
};

use crate::ops::*;
use crate::{RESHAPES, types};

pub(crate) fn register(ctx: &mut Context) {
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, constant_subview_operands);
        set.add(ctx, subview_of_cast);
        set.add(ctx, subview_of_everything);
        set.add_for(ctx, &[ExpandShape::DEF, CollapseShape::DEF], compose_reshapes);
        set.add(ctx, collapse_of_cast);
        set.add(ctx, reinterpret_the_allocation);
        set.add(ctx, reinterpret_of_own_metadata);
        set.add(ctx, constant_reinterpret_operands);
        set.add(ctx, constant_view_sizes);
        set.add(ctx, view_of_cast);
        set.add(ctx, transpose_of_transpose);
        set.add(ctx, chained_memory_space_casts);
    });
}

/// Replaces the one result of `op` by `new`, cast to the old type.
fn replace_with_cast(rw: &mut Rewriter, op: Op, new: Value) -> Option<()> {
    let cast = Cast::to(rw, op.result(rw, 0).ty(rw), new);
    rw.replace_op(op, &[cast]);
    Some(())
}

/// The memref that `value` is a cast of, if that knows at least as much.
pub(crate) fn more_static_source(ir: &Ir, value: Value) -> Option<Value> {
    let source = value.defined_by::<Cast>(ir)?.source(ir);
    types::cast_only_forgets(ir, source.ty(ir), value.ty(ir)).then_some(source)
}

fn replace_subview(rw: &mut Rewriter, view: SubView, source: Value, slice: &Slice) -> Option<()> {
    let ty = types::without_dims(rw, SubView::type_for(rw, source.ty(rw), slice), &view.dropped_dims(rw));
    let new = SubView::typed(rw, ty, source, slice).result(rw);
    replace_with_cast(rw, view.0, new)
}

fn constant_subview_operands(rw: &mut Rewriter, view: SubView) -> Option<()> {
    let source = view.source(rw);
    let slice = folded_slice(rw, view.0, source.ty(rw).shape(rw))?;
    replace_subview(rw, view, source, &slice)
}

fn subview_of_cast(rw: &mut Rewriter, view: SubView) -> Option<()> {
    let (source, slice) = (more_static_source(rw, view.source(rw))?, view.slice(rw));
    require(!has_constant_operands(rw, &slice) && may_fit(&slice, source.ty(rw).shape(rw)))?;
    replace_subview(rw, view, source, &slice)
}

fn subview_of_everything(rw: &mut Rewriter, view: SubView) -> Option<()> {
    let ((from, to), slice) = (conversion_types(rw, view.0), view.slice(rw));
    require(from.rank(rw) == to.rank(rw) && is_whole(rw, &slice, from.shape(rw)))?;
    replace_with_cast(rw, view.0, view.source(rw))
}

fn compose_reshapes(rw: &mut Rewriter, op: Op) -> Option<()> {
    RESHAPES.compose(rw, op)
}

fn collapse_of_cast(rw: &mut Rewriter, collapse: CollapseShape) -> Option<()> {
    let (source, groups) = (more_static_source(rw, collapse.source(rw))?, collapse.groups(rw));
    let ty = types::collapsed(rw, source.ty(rw), &groups)?;
    let new = RESHAPES.build_collapse(rw, ty, source, &groups);
    replace_with_cast(rw, collapse.0, new)
}

/// A reinterpretation ignores the layout of its source, so it can skip views that keep the allocation's start.
fn reinterpret_the_allocation(rw: &mut Rewriter, view: ReinterpretCast) -> Option<()> {
    let inner = view.source(rw).defining_op(rw)?;
    let starts_alike = |subview: SubView| subview.slice(rw).offsets.iter().all(|offset| offset.constant(rw) == Some(0));
    require(inner.is::<ReinterpretCast>(rw) || inner.is::<Cast>(rw) || inner.cast(rw).is_some_and(starts_alike))?;
    view.set_source(rw, inner.operand(rw, 0));
    Some(())
}

/// `layout`, with each part static that is a constant or that `ty` knows.
fn most_static_layout(ir: &Ir, layout: &Slice, ty: Type) -> Slice {
    let (strides, offset) = types::layout_of(ir, ty);
    let refine = |parts: &[Mixed], typed: &[i64]| -> MixedList {
        parts.iter().zip(typed).map(|(part, &typed)| known(typed).map_or(part.folded(ir), Mixed::Static)).collect()
    };
    Slice {
        offsets: refine(&layout.offsets, &[offset]),
        sizes: refine(&layout.sizes, ty.shape(ir)),
        strides: refine(&layout.strides, &strides),
    }
}

fn metadata_layout(ir: &Ir, metadata: ExtractStridedMetadata) -> Slice {
    let list = |values: &[Value]| values.iter().map(|&value| Mixed::Dynamic(value)).collect();
    Slice {
        offsets: list(&[metadata.offset(ir)]),
        sizes: list(metadata.sizes(ir)),
        strides: list(metadata.strides(ir)),
    }
}

fn reinterpret_of_own_metadata(rw: &mut Rewriter, view: ReinterpretCast) -> Option<()> {
    let metadata = view.source(rw).defined_by::<ExtractStridedMetadata>(rw)?;
    let source = metadata.source(rw);
    let original = most_static_layout(rw, &metadata_layout(rw, metadata), source.ty(rw));
    if original == most_static_layout(rw, &view.layout(rw), view.result(rw).ty(rw)) {
        return replace_with_cast(rw, view.0, source);
    }
    view.set_source(rw, source);
    Some(())
}

fn constant_reinterpret_operands(rw: &mut Rewriter, view: ReinterpretCast) -> Option<()> {
    let (old, ty) = (view.layout(rw), view.result(rw).ty(rw));
    let layout = most_static_layout(rw, &old, ty);
    let [offsets, sizes, strides] = static_parts(&layout);
    require(layout != old && offsets.iter().chain(&sizes).all(|&part| known(part).is_none_or(|part| part >= 0)))?;
    let refined = types::strided(rw, ty, &sizes, &strides, offsets[0]);
    let new = ReinterpretCast::typed(rw, refined, view.source(rw), &layout).result(rw);
    replace_with_cast(rw, view.0, new)
}

pub(crate) fn static_metadata(rw: &mut Rewriter, metadata: ExtractStridedMetadata) -> Option<()> {
    let ty = metadata.source(rw).ty(rw);
    let (strides, offset) = ty.strides_and_offset(rw)?;
    let parts = [&[offset], ty.shape(rw), &strides].concat();
    let used = metadata.0.results(rw)[1..].iter().zip(parts).filter(|(result, _)| !result.is_unused(rw));
    let constants: Vec<_> = used.filter_map(|(&result, part)| Some((result, known(part)?))).collect();
    for &(result, part) in &constants {
        let constant = Constant::index(rw, part);
        rw.replace_all_uses(result, constant);
    }
    require(!constants.is_empty())
}

fn constant_view_sizes(rw: &mut Rewriter, view: View) -> Option<()> {
    let (ty, sizes) = fold_dynamic_sizes(rw, view.result(rw).ty(rw), view.sizes(rw))?;
    let new = View::build(rw, ty, view.source(rw), view.byte_shift(rw), &sizes).result(rw);
    replace_with_cast(rw, view.0, new)
}

fn view_of_cast(rw: &mut Rewriter, view: View) -> Option<()> {
    let source = view.source(rw).defined_by::<Cast>(rw)?.source(rw);
    require(source.defined_by::<Alloc>(rw).is_some() && source.ty(rw).layout(rw).is_none())?;
    view.set_source(rw, source);
    Some(())
}

fn transpose_of_transpose(rw: &mut Rewriter, outer: Transpose) -> Option<()> {
    let inner = outer.source(rw).defined_by::<Transpose>(rw)?;
    outer.set_permutation(rw, &outer.permutation(rw).compose(inner.permutation(rw)));
    outer.set_source(rw, inner.source(rw));
    Some(())
}

fn chained_memory_space_casts(rw: &mut Rewriter, outer: MemorySpaceCast) -> Option<()> {
    outer.set_source(rw, outer.source(rw).defined_by::<MemorySpaceCast>(rw)?.source(rw));
    Some(())
}
