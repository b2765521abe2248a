//! Copying parts of operands to dense matrices, and back.

use std::ops::Range;

use super::groups::Group;
use super::{Real, with_wide_vectors};

/// A matrix, by its first element and the strides of its rows and of its columns.
#[derive(Clone, Copy)]
pub(super) struct Matrix<T>(pub *mut T, pub isize, pub isize);

/// The part of an operand that two ranges select.
pub(super) struct Tile<'g, T> {
    pub start: *mut T,
    pub operand: usize,
    pub sides: [(&'g Group, Range<usize>); 2],
}

impl<T: Real> Tile<'_, T> {
    /// A dense matrix at `dense` whose lines go along the side `inner`, each `pitch` apart.
    fn dense(dense: *mut T, inner: usize, pitch: usize) -> Matrix<T> {
        if inner == 1 { Matrix(dense, pitch as isize, 1) } else { Matrix(dense, 1, pitch as isize) }
    }

    /// Pairs each evenly spaced stretch along the side `inner` with its place in such a matrix.
    #[inline(always)]
    fn for_each_run(
        &self,
        dense: *mut T,
        inner: usize,
        pitch: usize,
        mut visit: impl FnMut(*mut T, isize, *mut T, usize),
    ) {
        let ((lines, line_range), (along, range)) = (&self.sides[1 - inner], &self.sides[inner]);
        let (runs, stride, line_stride) =
            (along.runs(self.operand, range.clone()), along.run(self.operand).1, lines.run(self.operand).1);
        let mut line = dense;
        for (first, count) in lines.runs(self.operand, line_range.clone()) {
            for step in 0..count as isize {
                let (source, mut target) = (self.start.wrapping_offset(first + step * line_stride), line);
                for &(offset, length) in &runs {
                    visit(source.wrapping_offset(offset), stride, target, length);
                    target = target.wrapping_add(length);
                }
                line = line.wrapping_add(pitch);
            }
        }
    }

    /// The side along which elements lie closer.
    pub fn inner_side(&self) -> usize {
        let [rows, columns] = [0, 1].map(|side| self.sides[side].0.run(self.operand).1.unsigned_abs());
        usize::from(columns <= rows)
    }

    /// Copies the tile to `dense`, which must have room.
    pub unsafe fn gather(&self, dense: *mut T, inner: usize, pitch: usize) -> Matrix<T> {
        // SAFETY: each run lies in the operand, and its place in the room.
        with_wide_vectors(
            #[inline(always)]
            || {
                self.for_each_run(
                    dense,
                    inner,
                    pitch,
                    #[inline(always)]
                    |from, stride, to, length| unsafe { gather_run(from, stride, to, length) },
                )
            },
        );
        Self::dense(dense, inner, pitch)
    }

    /// Puts a dense matrix of rows into the tile, or adds it.
    pub unsafe fn scatter(&self, dense: *mut T, pitch: usize, overwrites: bool) {
        // SAFETY: as in `gather`.
        with_wide_vectors(
            #[inline(always)]
            || {
                self.for_each_run(
                    dense,
                    1,
                    pitch,
                    #[inline(always)]
                    |to, stride, from, length| unsafe { scatter_run(from, to, stride, length, overwrites) },
                )
            },
        );
    }
}

/// Copies evenly spaced elements to where they have no gaps.
#[inline(always)]
pub(super) unsafe fn gather_run<T: Real>(from: *const T, stride: isize, to: *mut T, length: usize) {
    // SAFETY: the caller has so many elements in both places.
    unsafe {
        match (stride, length) {
            (1, 4..=8) => copy_ends::<T, 4>(from, to, length),
            (1, 9..=16) => copy_ends::<T, 8>(from, to, length),
            (1, 17..=32) => copy_ends::<T, 16>(from, to, length),
            (1, 33..=64) => copy_ends::<T, 32>(from, to, length),
            (1, 65..) => std::ptr::copy_nonoverlapping(from, to, length),
            (2, _) => (0..length).for_each(|at| *to.add(at) = *from.add(2 * at)),
            _ => (0..length).for_each(|at| *to.add(at) = *from.offset(at as isize * stride)),
        }
    }
}

/// The reverse, which may add instead.
#[inline(always)]
pub(super) unsafe fn scatter_run<T: Real>(from: *const T, to: *mut T, stride: isize, length: usize, overwrites: bool) {
    // SAFETY: likewise.
    unsafe {
        match (overwrites, stride) {
            (true, 1) => gather_run(from, 1, to, length),
            (true, _) => (0..length).for_each(|at| *to.offset(at as isize * stride) = *from.add(at)),
            (false, 1) => (0..length).for_each(|at| *to.add(at) += *from.add(at)),
            (false, _) => (0..length).for_each(|at| *to.offset(at as isize * stride) += *from.add(at)),
        }
    }
}

/// Copies from `N` to `2 * N` elements as two blocks, which may overlap. That is quicker than a call.
#[inline(always)]
unsafe fn copy_ends<T, const N: usize>(from: *const T, to: *mut T, length: usize) {
    for at in [0, length - N] {
        // SAFETY: both blocks lie within `length` elements.
        unsafe { std::ptr::copy_nonoverlapping(from.add(at), to.add(at), N) }
    }
}
