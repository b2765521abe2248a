//! Comparing slices of one shaped value.

use purlin_interfaces::{CompareSlices, Slice, Syntactic};
use purlin_ir::Ir;

use crate::{Analysis, Comparison, Term};

/// The last index of a slice in one dimension, if its stride there is a positive constant.
fn last_index(ir: &Ir, slice: &Slice, dim: usize) -> Option<Term> {
    let stride = slice.strides[dim].constant(ir).filter(|&stride| stride > 0)?;
    Some(Term::from(slice.offsets[dim]).zip(slice.sizes[dim], |offset, size| offset + (size - 1) * stride))
}

impl Analysis {
    /// Whether two slices always have the same offsets, sizes and strides, or never do; `None` if neither is proven.
    #[doc(alias = "areEquivalentSlices")]
    pub fn equivalence(&mut self, ir: &Ir, a: &Slice, b: &Slice) -> Option<bool> {
        if self.are_same(ir, a, b) {
            return Some(true);
        }
        let lists = [(&a.offsets, &b.offsets), (&a.sizes, &b.sizes), (&a.strides, &b.strides)];
        let mut pairs = lists.into_iter().flat_map(|(a, b)| a.iter().zip(b));
        let differs = a.offsets.len() != b.offsets.len()
            || pairs.any(|(&a, &b)| self.compare(ir, a, Comparison::Eq, b) == Some(false));
        differs.then_some(false)
    }

    /// Whether two slices always share an element, or never do; `None` if neither is proven.
    pub fn overlap(&mut self, ir: &Ir, a: &Slice, b: &Slice) -> Option<bool> {
        if self.are_disjoint(ir, a, b) {
            return Some(false);
        }
        let is_dense = |slice: &Slice| slice.strides.iter().all(|stride| stride.constant(ir) == Some(1));
        let mut reaches = |from: &Slice, to: &Slice, dim: usize| {
            last_index(ir, from, dim).is_some_and(|last| self.proves(ir, last, Comparison::Ge, to.offsets[dim]))
        };
        let meet = (0..a.offsets.len())
            .all(|dim| [(a, b), (b, a), (a, a), (b, b)].iter().all(|(from, to)| reaches(from, to, dim)));
        (is_dense(a) && is_dense(b) && meet).then_some(true)
    }
}

impl CompareSlices for Analysis {
    fn are_same(&mut self, ir: &Ir, a: &Slice, b: &Slice) -> bool {
        let lists = [(&a.offsets, &b.offsets), (&a.sizes, &b.sizes), (&a.strides, &b.strides)];
        let mut pairs = lists.into_iter().flat_map(|(a, b)| a.iter().zip(b));
        a.offsets.len() == b.offsets.len()
            && pairs.all(|(&a, &b)| match a.constant(ir).zip(b.constant(ir)) {
                Some((a, b)) => a == b,
                None => a == b || self.proves(ir, a, Comparison::Eq, b),
            })
    }

    fn are_disjoint(&mut self, ir: &Ir, a: &Slice, b: &Slice) -> bool {
        if Syntactic.are_disjoint(ir, a, b) {
            return true;
        }
        let is_settled = |dim: usize| {
            a.offsets[dim] == b.offsets[dim]
                || (a.static_extent(ir, dim).is_some() && b.static_extent(ir, dim).is_some())
        };
        let mut ends_before = |first: &Slice, second: &Slice, dim: usize| {
            let ascends = second.strides[dim].constant(ir) > Some(0);
            ascends
                && last_index(ir, first, dim)
                    .is_some_and(|last| self.proves(ir, last, Comparison::Lt, second.offsets[dim]))
        };
        a.offsets.len() == b.offsets.len()
            && (0..a.offsets.len()).any(|dim| !is_settled(dim) && (ends_before(a, b, dim) || ends_before(b, a, dim)))
    }
}
