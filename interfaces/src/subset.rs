//! Rectangular parts of shaped values, and ops that read or replace such a part.

use purlin_ir::{Ir, Op, Rewriter, Use, Value};

use crate::{Mixed, MixedList};

/// In each dimension, `size` indices from `offset` on, `stride` apart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slice {
    /// The first index of each dimension.
    pub offsets: MixedList,
    /// The number of indices of each dimension.
    pub sizes: MixedList,
    /// The distance between the indices of each dimension.
    pub strides: MixedList,
}

impl Slice {
    /// A slice whose strides are all 1.
    pub fn dense(offsets: MixedList, sizes: MixedList) -> Self {
        Self { strides: MixedList::from_elem(Mixed::Static(1), sizes.len()), offsets, sizes }
    }

    /// The slice with every constant made static.
    pub fn folded(&self, ir: &Ir) -> Self {
        let fold = |list: &MixedList| list.iter().map(|item| item.folded(ir)).collect();
        Self { offsets: fold(&self.offsets), sizes: fold(&self.sizes), strides: fold(&self.strides) }
    }

    /// The values that the slice depends on.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.offsets.iter().chain(&self.sizes).chain(&self.strides).filter_map(|item| item.as_value())
    }

    /// Whether the slice may name one element several times, as it does with a stride of 0.
    pub fn may_repeat(&self, ir: &Ir) -> bool {
        self.sizes.iter().zip(&self.strides).any(|(size, stride)| {
            stride.constant(ir).is_none_or(|stride| stride == 0) && size.constant(ir).is_none_or(|size| size > 1)
        })
    }

    /// The half-open range that holds one dimension's indices, if constants give it.
    pub fn static_extent(&self, ir: &Ir, dim: usize) -> Option<std::ops::Range<i64>> {
        let (offset, size) = (self.offsets[dim].constant(ir)?, self.sizes[dim].constant(ir)?);
        if size <= 0 {
            return Some(offset..offset);
        }
        let last = offset.checked_add((size - 1).checked_mul(self.strides[dim].constant(ir)?)?)?;
        Some(offset.min(last)..offset.max(last).checked_add(1)?)
    }
}

/// Compares two slices of one shaped value. `false` means "not proven".
///
/// [`Syntactic`] costs least; `purlin_value_bounds::Analysis` proves more.
pub trait CompareSlices {
    /// Whether both have the same indices in the same order.
    fn are_same(&mut self, ir: &Ir, a: &Slice, b: &Slice) -> bool;

    /// Whether they have no index in common.
    fn are_disjoint(&mut self, ir: &Ir, a: &Slice, b: &Slice) -> bool;
}

/// Compares slices by their constants and by the identity of their values.
pub struct Syntactic;

impl CompareSlices for Syntactic {
    fn are_same(&mut self, ir: &Ir, a: &Slice, b: &Slice) -> bool {
        a == b || a.folded(ir) == b.folded(ir)
    }

    fn are_disjoint(&mut self, ir: &Ir, a: &Slice, b: &Slice) -> bool {
        let apart = |dim| Some((a.static_extent(ir, dim)?, b.static_extent(ir, dim)?));
        a.sizes.len() == b.sizes.len()
            && (0..a.sizes.len()).filter_map(apart).any(|(a, b)| a.end <= b.start || b.end <= a.start)
    }
}

/// An op that extracts a part of a shaped value, or inserts into one.
pub trait Subset: Sync {
    /// The operand that the part is of.
    fn container(&self, ir: &Ir, op: Op) -> Use;

    /// The operand that replaces the part, if the op is an insertion.
    fn inserted(&self, ir: &Ir, op: Op) -> Option<Use>;

    /// The part, if it is exactly a slice.
    fn slice(&self, ir: &Ir, op: Op) -> Option<Slice>;

    /// For an insertion, builds the extraction of the same part of its container at the insertion point.
    fn build_extraction(&self, _rw: &mut Rewriter, _op: Op) -> Option<Value> {
        None
    }
}

crate::interface!(Subset);
