//! Vector types, with their scalable dimensions.

use purlin_ir::{Context, Shape, Type, TypeData};

/// The size of a dimension, and whether it is multiplied by `vscale`.
pub type Dimension = (i64, bool);

/// A dimension that has one index.
pub const UNIT: Dimension = (1, false);

/// Each dimension of a vector; nothing for a scalar.
pub fn dimensions(ctx: &Context, ty: Type) -> impl DoubleEndedIterator<Item = Dimension> + ExactSizeIterator + Clone {
    ty.shape(ctx).iter().copied().zip(ty.scalable_dims(ctx).iter().copied())
}

/// One dimension of a vector.
pub fn dimension(ctx: &Context, ty: Type, dim: usize) -> Dimension {
    (ty.shape(ctx)[dim], ty.scalable_dims(ctx)[dim])
}

/// The vector type of these dimensions.
pub fn vector_of(ctx: &Context, dimensions: impl IntoIterator<Item = Dimension>, element: Type) -> Type {
    let (shape, scalable) = dimensions.into_iter().unzip();
    ctx.intern_type(TypeData::Vector { shape, scalable, element })
}

/// Like [`vector_of`], but with no dimension it is the element itself.
pub fn vector_or_scalar(ctx: &Context, dimensions: impl IntoIterator<Item = Dimension>, element: Type) -> Type {
    Some(vector_of(ctx, dimensions, element)).filter(|ty| ty.rank(ctx) > 0).unwrap_or(element)
}

/// What is left of a vector after indexing its first `count` dimensions.
pub fn part_type(ctx: &Context, ty: Type, count: usize) -> Type {
    vector_or_scalar(ctx, dimensions(ctx, ty).skip(count), ty.element(ctx))
}

/// The vector type whose dimension `i` is dimension `permutation[i]` of `ty`.
pub fn transposed_type(ctx: &Context, ty: Type, permutation: &[i64]) -> Type {
    vector_of(ctx, permutation.iter().map(|&dim| dimension(ctx, ty, dim as usize)), ty.element(ctx))
}

/// Whether the size of a vector depends on `vscale`.
pub fn is_scalable(ctx: &Context, ty: Type) -> bool {
    ty.scalable_dims(ctx).contains(&true)
}

/// Whether a value of one type can be broadcast to another.
pub fn is_broadcastable(ctx: &Context, from: Type, to: Type) -> bool {
    let mut pairs = dimensions(ctx, from).rev().zip(dimensions(ctx, to).rev());
    let fits = from.rank(ctx) <= to.rank(ctx) && pairs.all(|(from, to)| from == to || from == UNIT);
    to.is_vector(ctx)
        && (from == to.element(ctx) || from.is_vector(ctx) && from.element(ctx) == to.element(ctx) && fits)
}

/// The row-major position of an index.
pub fn linearize(index: &[i64], shape: &[i64]) -> i64 {
    index.iter().zip(shape).fold(0, |position, (at, size)| position * size + at)
}

/// The index at a row-major position.
pub fn delinearize(mut position: i64, shape: &[i64]) -> Shape {
    let mut index = Shape::from_slice(shape);
    for at in index.iter_mut().rev() {
        (*at, position) = (position % *at, position / *at);
    }
    index
}

/// Each index of a shape, in row-major order.
pub fn indices_of(shape: &[i64]) -> impl Iterator<Item = Shape> + use<> {
    let (shape, count) = (Shape::from_slice(shape), shape.iter().fold(1i64, |count, &size| count.saturating_mul(size)));
    (0..count).map(move |position| delinearize(position, &shape))
}

/// The permutation that undoes another.
pub fn inverse(permutation: &[i64]) -> Shape {
    let mut inverse = Shape::from_slice(permutation);
    for (position, &dim) in permutation.iter().enumerate() {
        inverse[dim as usize] = position as i64;
    }
    inverse
}
