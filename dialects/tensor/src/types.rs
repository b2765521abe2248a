//! The shapes of results, and what casts between tensor types lose.

use purlin_ir::{Context, Shape, Type, dynamic_add};
use purlin_shaped::sizes::{is_at_least_as_static, join};

/// The shape of `source` with this padding.
pub fn padded_shape(source: &[i64], low: &[i64], high: &[i64]) -> Shape {
    (0..source.len()).map(|dim| dynamic_add(dynamic_add(source[dim], low[dim]), high[dim])).collect()
}

/// All that is known of the shape of `inputs` joined along `dim`; `None` if they disagree in another dimension.
pub fn concatenated_shape(ctx: &Context, inputs: &[Type], dim: usize) -> Option<Shape> {
    let (first, rest) = inputs.split_first()?;
    rest.iter().try_fold(Shape::from_slice(first.shape(ctx)), |mut joined, input| {
        let total = dynamic_add(joined[dim], input.shape(ctx)[dim]);
        joined[dim] = input.shape(ctx)[dim];
        let mut joined = join(&joined, input.shape(ctx))?;
        joined[dim] = total;
        Some(joined)
    })
}

/// Whether two ranked tensor types differ at most in that `refined` knows more sizes than `ty`.
pub fn refines(ctx: &Context, refined: Type, ty: Type) -> bool {
    [refined, ty].iter().all(|ty| ty.is_tensor(ctx) && ty.is_ranked(ctx))
        && refined.element(ctx) == ty.element(ctx)
        && refined.encoding(ctx) == ty.encoding(ctx)
        && is_at_least_as_static(refined.shape(ctx), ty.shape(ctx))
}
