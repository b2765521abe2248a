//! Strides and offsets of memrefs.

use crate::affine::{AffineExpr, BinaryKind};
use crate::{Attr, AttrData, Context, DYNAMIC, Shape, Type};

/// The sum of two sizes, strides or offsets: [`DYNAMIC`] if either is, or on overflow.
pub fn dynamic_add(left: i64, right: i64) -> i64 {
    if left == DYNAMIC || right == DYNAMIC { DYNAMIC } else { left.checked_add(right).unwrap_or(DYNAMIC) }
}

/// The product of two sizes, strides or offsets: zero if either is; else [`DYNAMIC`] if either is, or on overflow.
pub fn dynamic_mul(left: i64, right: i64) -> i64 {
    match (left, right) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => left.checked_mul(right).unwrap_or(DYNAMIC),
    }
}

/// The strides of a dense row-major buffer. As in MLIR, those outside an empty dimension are [`DYNAMIC`].
pub fn row_major_strides(shape: &[i64]) -> Shape {
    let mut strides = Shape::from_elem(1, shape.len());
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = if shape[dim] == 0 { DYNAMIC } else { dynamic_mul(strides[dim], shape[dim]) };
    }
    strides
}

/// Adds `expr * factor` to the strides and the offset; `None` if it divides.
fn add_terms(expr: &AffineExpr, factor: i64, strides: &mut [i64], offset: &mut i64) -> Option<()> {
    let value = |expr: &AffineExpr| expr.as_const().unwrap_or(DYNAMIC);
    match expr.as_binary() {
        Some((BinaryKind::Add, left, right)) => {
            add_terms(left, factor, strides, offset)?;
            add_terms(right, factor, strides, offset)
        }
        Some((BinaryKind::Mul, left, right)) => {
            let (scaled, scale) = if right.is_symbolic_or_constant() { (left, right) } else { (right, left) };
            add_terms(scaled, dynamic_mul(factor, value(scale)), strides, offset)
        }
        Some(_) => None,
        None => {
            match expr.as_dim() {
                Some(dim) => strides[dim] = dynamic_add(*strides.get(dim)?, factor),
                None => *offset = dynamic_add(*offset, dynamic_mul(factor, value(expr))),
            }
            Some(())
        }
    }
}

impl Type {
    /// The strides and offset of a ranked memref, if its layout can be written so.
    pub fn strides_and_offset(self, ctx: &Context) -> Option<(Shape, i64)> {
        let shape = self.ranked_shape(ctx).filter(|_| self.is_memref(ctx))?;
        match self.layout(ctx).map(|layout| layout.data(ctx)) {
            None => Some((row_major_strides(shape), 0)),
            Some(AttrData::Strided { strides, offset }) => Some((strides.clone(), *offset)),
            Some(AttrData::AffineMap(map)) if map.num_results() == 1 => {
                let (mut strides, mut offset) = (Shape::from_elem(0, shape.len()), 0);
                add_terms(&map.simplify().results()[0], 1, &mut strides, &mut offset)?;
                Some((strides, offset))
            }
            Some(_) => None,
        }
    }

    /// This ranked memref with another layout.
    pub fn with_layout(self, ctx: &Context, layout: Option<Attr>) -> Type {
        Type::memref(ctx, self.shape(ctx), self.element(ctx), layout, self.memory_space(ctx))
    }

    /// Whether this is a strided memref whose innermost stride, if it has any, is one.
    pub fn has_unit_inner_stride(self, ctx: &Context) -> bool {
        self.strides_and_offset(ctx).is_some_and(|(strides, _)| strides.last().is_none_or(|&stride| stride == 1))
    }

    /// Whether a ranked memref's elements are known to lie in row-major order with no gaps.
    pub fn is_contiguous(self, ctx: &Context) -> bool {
        let shape = self.shape(ctx);
        self.strides_and_offset(ctx).is_some_and(|(strides, _)| {
            let dense = row_major_strides(shape);
            let is_dense = |dim: usize| shape[dim] == 1 || (strides[dim] == dense[dim] && dense[dim] != DYNAMIC);
            self.layout(ctx).is_none() || (0..shape.len()).all(is_dense)
        })
    }
}

/// The size, unless it is dynamic.
pub fn known_size(size: i64) -> Option<i64> {
    (size != DYNAMIC).then_some(size)
}

/// The product of `sizes`, which is dynamic if any is.
pub fn size_product(sizes: &[i64]) -> i64 {
    if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().copied().fold(1, dynamic_mul) }
}
