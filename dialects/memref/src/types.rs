//! The types of views.

use purlin_ir::{Attr, Context, DYNAMIC, Shape, Type, Types, dynamic_add, dynamic_mul};
use purlin_shaped::sizes::{compatible, dropped_units, without_dropped};
use purlin_shaped::{Reassociation, has_identity_layout};

/// A memref with the element type and memory space of `like`, and the identity layout.
pub fn contiguous(ctx: &Context, like: Type, shape: &[i64]) -> Type {
    Type::memref(ctx, shape, like.element(ctx), None, like.memory_space(ctx))
}

/// A memref with the element type and memory space of `like`, and a strided layout.
pub fn strided(ctx: &Context, like: Type, shape: &[i64], strides: &[i64], offset: i64) -> Type {
    Type::memref(ctx, shape, like.element(ctx), Some(Attr::strided(ctx, strides, offset)), like.memory_space(ctx))
}

/// The tensor with a memref's shape and element type.
pub fn tensor_of(ctx: &Context, memref: Type) -> Type {
    match memref.ranked_shape(ctx) {
        Some(shape) => Type::tensor(ctx, shape, memref.element(ctx)),
        None => ctx.intern_type(purlin_ir::TypeData::UnrankedTensor { element: memref.element(ctx) }),
    }
}

/// The strides and offset, all dynamic if the layout is not strided.
pub(crate) fn layout_of(ctx: &Context, ty: Type) -> (Shape, i64) {
    ty.strides_and_offset(ctx).unwrap_or_else(|| (Shape::from_elem(DYNAMIC, ty.rank(ctx)), DYNAMIC))
}

/// The type of a subview of `source` that keeps every dimension.
pub fn subview(ctx: &Context, source: Type, offsets: &[i64], sizes: &[i64], steps: &[i64]) -> Type {
    let (strides, offset) = layout_of(ctx, source);
    let offset = offsets.iter().zip(&strides).fold(offset, |sum, (&at, &by)| dynamic_add(sum, dynamic_mul(at, by)));
    let strides: Shape = strides.iter().zip(steps).map(|(&stride, &step)| dynamic_mul(stride, step)).collect();
    strided(ctx, source, sizes, &strides, offset)
}

/// A strided type without the dimensions that are flagged in `dropped`.
pub fn without_dims(ctx: &Context, ty: Type, dropped: &[bool]) -> Type {
    if !dropped.contains(&true) {
        return ty;
    }
    let (strides, offset) = layout_of(ctx, ty);
    let [shape, strides] = [ty.shape(ctx), &strides].map(|list| without_dropped::<_, Shape>(list, dropped));
    strided(ctx, ty, &shape, &strides, offset)
}

/// A strided type without the unit dimensions that `shape` leaves out, if that is all that they differ in.
pub fn rank_reduced(ctx: &Context, ty: Type, shape: &[i64]) -> Option<Type> {
    Some(without_dims(ctx, ty, &dropped_units(ty.shape(ctx), shape, false)?))
}

/// Which unit dimensions of `full` are missing in `reduced`. Where the sizes leave a choice, the strides decide.
pub(crate) fn dropped_dims(ctx: &Context, full: Type, reduced: Type) -> Option<Vec<bool>> {
    let dims = |ty: Type| ty.shape(ctx).iter().copied().zip(layout_of(ctx, ty).0).collect::<Vec<_>>();
    let mut kept = dims(reduced);
    let mut dropped = Vec::new();
    for dim in dims(full).into_iter().rev() {
        let is_dropped = kept.pop_if(|last| *last == dim).is_none();
        if is_dropped && dim.0 != 1 {
            return None;
        }
        dropped.insert(0, is_dropped);
    }
    kept.is_empty().then_some(dropped)
}

/// The type of `source` expanded to `shape`.
pub fn expanded(ctx: &Context, source: Type, shape: &[i64], groups: &Reassociation) -> Type {
    if has_identity_layout(ctx, source) {
        return contiguous(ctx, source, shape);
    }
    let (source_strides, offset) = layout_of(ctx, source);
    let mut strides = Shape::from_elem(1, shape.len());
    for (group, mut stride) in groups.iter().zip(source_strides) {
        for dim in group.clone().rev() {
            strides[dim] = stride;
            stride = dynamic_mul(stride, shape[dim]);
        }
    }
    strided(ctx, source, shape, &strides, offset)
}

/// The type of `source` collapsed, or `None` if a group is known not to be contiguous.
pub fn collapsed(ctx: &Context, source: Type, groups: &Reassociation) -> Option<Type> {
    let shape = groups.collapse(source.shape(ctx));
    if has_identity_layout(ctx, source) {
        return Some(contiguous(ctx, source, &shape));
    }
    let (strides, offset) = collapsed_layout(ctx, source, groups, compatible)?;
    Some(strided(ctx, source, &shape, &strides, offset))
}

/// Whether every group of `source` is known to be contiguous, so that collapsing needs no copy.
pub fn is_collapsible(ctx: &Context, source: Type, groups: &Reassociation) -> bool {
    has_identity_layout(ctx, source) || collapsed_layout(ctx, source, groups, |a, b| a == b && a != DYNAMIC).is_some()
}

/// `agree` compares the stride that a dimension has with the one that contiguity needs.
fn collapsed_layout(
    ctx: &Context,
    ty: Type,
    groups: &Reassociation,
    agree: fn(i64, i64) -> bool,
) -> Option<(Shape, i64)> {
    let (shape, (strides, offset)) = (ty.shape(ctx), ty.strides_and_offset(ctx)?);
    let collapsed = groups.iter().map(|group| {
        // The stride of a unit dimension means nothing, and a dynamic dimension may turn out to be one.
        let innermost = group.clone().rfind(|&dim| shape[dim] != 1).unwrap_or(group.start);
        let stride = if shape[innermost] != DYNAMIC || innermost == group.start { strides[innermost] } else { DYNAMIC };
        let mut needed = stride;
        let mut outer_dims = (group.start..innermost).rev();
        let is_contiguous = outer_dims.all(|dim| {
            needed = dynamic_mul(needed, shape[dim + 1]);
            shape[dim] == 1 || agree(strides[dim], needed)
        });
        is_contiguous.then_some(stride)
    });
    Some((collapsed.collect::<Option<_>>()?, offset))
}

/// The type of `source` whose dimension `i` is the old `permutation[i]`.
pub fn transposed(ctx: &Context, source: Type, permutation: &[usize]) -> Type {
    let (strides, offset) = layout_of(ctx, source);
    let [shape, strides] =
        [source.shape(ctx), &strides].map(|old| permutation.iter().map(|&dim| old[dim]).collect::<Shape>());
    strided(ctx, source, &shape, &strides, offset)
}

pub(crate) fn strided_metadata(ctx: &Context, source: Type) -> Types {
    let mut types = Types::from_elem(Type::INDEX, 2 + 2 * source.rank(ctx));
    types[0] = contiguous(ctx, source, &[]);
    types
}

/// Whether `memref.cast` may convert between two types: nothing that both know differs.
pub fn are_cast_compatible(ctx: &Context, from: Type, to: Type) -> bool {
    let same_kind = from.is_memref(ctx) && to.is_memref(ctx) && from.element(ctx) == to.element(ctx);
    if !same_kind || from.memory_space(ctx) != to.memory_space(ctx) || !from.has_compatible_shape(ctx, to) {
        return false;
    }
    if !from.is_ranked(ctx) || !to.is_ranked(ctx) {
        return from.is_ranked(ctx) || to.is_ranked(ctx);
    }
    from.layout(ctx) == to.layout(ctx)
        || from.strides_and_offset(ctx).zip(to.strides_and_offset(ctx)).is_some_and(|(old, new)| {
            let is_unit = |dim: usize| from.shape(ctx)[dim] == 1 || to.shape(ctx)[dim] == 1;
            compatible(old.1, new.1) && (0..old.0.len()).all(|dim| is_unit(dim) || compatible(old.0[dim], new.0[dim]))
        })
}

/// Whether a cast between these ranked, strided types only forgets what `from` knows.
pub(crate) fn cast_only_forgets(ctx: &Context, from: Type, to: Type) -> bool {
    let facts = |ty: Type| {
        let (strides, offset) = ty.strides_and_offset(ctx)?;
        Some([ty.shape(ctx), &strides, &[offset]].concat())
    };
    facts(from).zip(facts(to)).is_some_and(|(from, to)| purlin_shaped::sizes::is_at_least_as_static(&from, &to))
}
