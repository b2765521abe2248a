//! Builders that work out types, and readers of what ops store in pieces.

use purlin_arith::{Constant, MulI};
use purlin_interfaces::{Mixed, MixedList, Slice, folded};
use purlin_ir::{Ir, Rewriter, Type, Value};
use purlin_shaped::reshape::{Reshapes, groups_of, output_sizes};
use purlin_shaped::{
    Reassociation, build_slice_op, offsets_past_the_end_as_values, slice_lists, slice_of, static_parts,
};

use crate::ops::*;
use crate::types;

/// Builds and rewrites `memref.expand_shape` and `memref.collapse_shape`.
pub static RESHAPES: Reshapes = Reshapes {
    expand: ExpandShape::DEF,
    collapse: CollapseShape::DEF,
    cast: Cast::to,
    multiply: |rw, lhs, rhs| MulI::build(rw, lhs, rhs).result(rw),
};

/// The ranked memref that `value` is a cast of.
pub fn uncast(ir: &Ir, value: Value) -> Option<Value> {
    Some(value.defined_by::<Cast>(ir)?.source(ir)).filter(|source| source.ty(ir).is_ranked(ir))
}

/// One size of a memref, if its type or an operand of the op that made it gives it.
pub fn given_size(ir: &Ir, memref: Value, dim: usize) -> Option<Mixed> {
    let shape = memref.ty(ir).ranked_shape(ir)?;
    if let Some(size) = purlin_shaped::sizes::known(*shape.get(dim)?) {
        return Some(size.into());
    }
    let producer = memref.defining_op(ir)?;
    let sizes = (producer.cast::<Allocation>(ir).map(|allocation| allocation.sizes(ir)))
        .or_else(|| producer.cast::<View>(ir).map(|view| Mixed::join(shape, view.sizes(ir))))
        .or_else(|| producer.cast::<SubView>(ir).map(|view| view.result_sizes(ir)))?;
    sizes.get(dim).copied()
}

impl Cast {
    /// `source` as a `ty`, with a cast only if its type is another.
    pub fn to(rw: &mut Rewriter, ty: Type, source: Value) -> Value {
        if source.ty(rw) == ty { source } else { Self::build(rw, ty, source).dest(rw) }
    }
}

impl Dim {
    /// One size of a memref, from the op that made it where that says.
    pub fn of(rw: &mut Rewriter, source: Value, dim: usize) -> Value {
        let index = Constant::index(rw, dim as i64);
        let size = Self::build(rw, source, index);
        folded(rw, size)
    }
}

impl Allocation {
    /// The size of each dimension.
    pub fn sizes(self, ir: &Ir) -> MixedList {
        Mixed::join(self.memref(ir).ty(ir).shape(ir), self.dynamic_sizes(ir))
    }
}

impl SubView {
    /// Builds a view of `slice` that keeps every dimension.
    pub fn of(rw: &mut Rewriter, source: Value, slice: &Slice) -> Self {
        let slice = Slice { offsets: offsets_past_the_end_as_values(rw, &slice.offsets, source), ..slice.clone() };
        Self::typed(rw, Self::type_for(rw, source.ty(rw), &slice), source, &slice)
    }

    /// Builds a view of `slice` with a given type.
    pub fn typed(rw: &mut Rewriter, ty: Type, source: Value, slice: &Slice) -> Self {
        Self(build_slice_op(rw, Self::DEF, Some(ty), &[source], slice))
    }

    /// The type of a view of `slice` that keeps every dimension; [`types::rank_reduced`] drops some.
    pub fn type_for(ir: &Ir, source: Type, slice: &Slice) -> Type {
        let [offsets, sizes, strides] = static_parts(slice);
        types::subview(ir, source, &offsets, &sizes, &strides)
    }

    /// The part of the source that is viewed.
    pub fn slice(self, ir: &Ir) -> Slice {
        slice_of(ir, self.0)
    }

    pub(crate) fn unreduced_type(self, ir: &Ir) -> Type {
        let [offsets, sizes, strides] = slice_lists(ir, self.0).map(|list| list.0);
        types::subview(ir, self.source(ir).ty(ir), offsets, sizes, strides)
    }

    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        types::dropped_dims(ir, self.unreduced_type(ir), self.result(ir).ty(ir)).unwrap_or_default()
    }

    /// The size of each dimension of the result.
    pub fn result_sizes(self, ir: &Ir) -> MixedList {
        purlin_shaped::sizes::without_dropped(&self.slice(ir).sizes, &self.dropped_dims(ir))
    }
}

impl ReinterpretCast {
    /// Builds a view with one offset and the sizes and strides of `layout`.
    pub fn typed(rw: &mut Rewriter, ty: Type, source: Value, layout: &Slice) -> Self {
        Self(build_slice_op(rw, Self::DEF, Some(ty), &[source], layout))
    }

    /// The one offset, the sizes and the strides.
    pub fn layout(self, ir: &Ir) -> Slice {
        slice_of(ir, self.0)
    }
}

impl ExpandShape {
    /// How the result's dimensions group into the source's.
    pub fn groups(self, ir: &Ir) -> Reassociation {
        groups_of(ir, self.0)
    }

    /// The size of each dimension of the result.
    pub fn result_sizes(self, ir: &Ir) -> MixedList {
        output_sizes(ir, self.0)
    }
}

impl CollapseShape {
    /// How the source's dimensions group into the result's.
    pub fn groups(self, ir: &Ir) -> Reassociation {
        groups_of(ir, self.0)
    }
}
