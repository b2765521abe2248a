//! A contraction that slides one small filter over each plane of its input, as a depthwise convolution does.
//!
//! As a product of matrices it would have one row. Here a plane counts as one long line instead, gaps between its rows
//! included, so that vectors are full however short the rows are:
//!
//! ```text
//! sums[i] = Σ a[tap] * b[step * i + offset of tap]
//! ```
//!
//! The sums that stand for gaps are dropped. With a step, the plane is first dealt into that many phases, so that each
//! tap reads one of those with no gaps.

use super::groups::Group;
use super::tiles::{gather_run, scatter_run};
use super::{A, B, C, Groups, Operands, Real, for_each_task, with_scratch, with_wide_vectors};

/// The sums that are in registers at once.
const BLOCK: usize = 64;

/// The longest step between windows.
const LONGEST_STEP: isize = 4;

pub(super) struct Windows {
    planes: Group,
    threads: usize,
    step: usize,
    /// The elements of a plane of `b` from its first to its last, and the room for each phase of them.
    input_length: usize,
    phase_length: usize,
    /// For each term: its offset in `a`, and where it starts in the phases.
    taps: Vec<(isize, usize)>,
    /// How many sums are computed.
    line_length: usize,
    /// For each row of results: where it starts among the sums, and its offset in `c`.
    rows: Vec<(usize, isize)>,
    row_length: usize,
    row_stride: isize,
}

impl Windows {
    /// `None` if the contraction is of another kind.
    pub fn plan(groups: &Groups) -> Option<Self> {
        let (axes, terms) = (&groups.columns.0, &groups.terms);
        let (innermost, last_offset) =
            (axes[axes.len() - 1], |group: &Group| group.offset(B, group.len() - 1) as usize);
        let step = innermost.strides[B];
        if groups.rows.len() > 1
            || !(1..=LONGEST_STEP).contains(&step)
            || terms.0.iter().any(|axis| axis.strides[B] < 0)
        {
            return None;
        }
        // A plane has the inner loops, as long as their gaps are a small multiple of their results.
        let is_plane = |plane: &Group| {
            plane.0.iter().all(|axis| axis.strides[B] > 0 && axis.strides[B] % step == 0)
                && last_offset(plane) / step as usize <= 3 * step as usize * plane.len()
        };
        let (outer, plane) =
            (0..axes.len()).map(|outer| (outer, Group(axes[outer..].into()))).find(|(_, it)| is_plane(it))?;
        let (step, input_length) = (step as usize, last_offset(&plane) + last_offset(terms) + 1);
        if 2 * input_length > plane.len().saturating_mul(terms.len()) {
            return None;
        }
        let phase_length = (input_length / step + BLOCK + 1).next_multiple_of(16);
        let in_phases = |offset: usize| offset % step * phase_length + offset / step;
        let rows = (0..plane.len()).step_by(innermost.extent);
        Some(Self {
            planes: Group::new(groups.batches.0.iter().chain(&axes[..outer]), C),
            threads: groups.threads(),
            step,
            input_length,
            phase_length,
            taps: (0..terms.len())
                .map(|tap| (terms.offset(A, tap), in_phases(terms.offset(B, tap) as usize)))
                .collect(),
            line_length: last_offset(&plane) / step + 1,
            rows: rows.map(|first| (plane.offset(B, first) as usize / step, plane.offset(C, first))).collect(),
            row_length: innermost.extent,
            row_stride: innermost.strides[C],
        })
    }

    /// # Safety
    ///
    /// As for [`Contractions::run`](super::Contractions::run).
    pub unsafe fn run<T: Real>(&self, operands: Operands<T>, overwrites: bool) {
        let (planes, tasks) = (self.planes.len(), if self.threads > 1 { 4 * self.threads } else { 1 });
        for_each_task(tasks, self.threads, |task| {
            with_scratch(self.step * self.phase_length + self.line_length + BLOCK, |scratch| {
                with_wide_vectors(
                    #[inline(always)]
                    || {
                        for plane in planes * task / tasks..planes * (task + 1) / tasks {
                            // SAFETY: the caller's promise, and no two tasks have the same plane.
                            unsafe { self.filter(operands.of_batch(&self.planes, plane), scratch, overwrites) }
                        }
                    },
                )
            })
        });
    }

    #[inline(always)]
    unsafe fn filter<T: Real>(&self, [a, b, c]: [*mut T; 3], phases: *mut T, overwrites: bool) {
        // SAFETY: the plane lies in `b`. Each phase, and the line of sums, has room for a whole block after its end.
        unsafe {
            for phase in 0..self.step.min(self.input_length) {
                let length = (self.input_length - phase).div_ceil(self.step);
                gather_run(b.add(phase), self.step as isize, phases.add(phase * self.phase_length), length);
            }
            let sums = phases.add(self.step * self.phase_length);
            for first in (0..self.line_length).step_by(BLOCK) {
                if self.line_length - first > BLOCK / 2 {
                    self.sum::<T, BLOCK>(a, phases.add(first), sums.add(first));
                } else {
                    self.sum::<T, { BLOCK / 2 }>(a, phases.add(first), sums.add(first));
                }
            }
            for &(first, offset) in &self.rows {
                scatter_run(sums.add(first), c.offset(offset), self.row_stride, self.row_length, overwrites);
            }
        }
    }

    #[inline(always)]
    unsafe fn sum<T: Real, const N: usize>(&self, a: *const T, phases: *const T, out: *mut T) {
        let mut sums = [T::default(); N];
        for &(weight, start) in &self.taps {
            // SAFETY: as in `filter`.
            let (weight, inputs) = unsafe { (*a.offset(weight), &*phases.add(start).cast::<[T; N]>()) };
            for lane in 0..N {
                sums[lane] += weight * inputs[lane];
            }
        }
        // SAFETY: likewise.
        unsafe { out.cast::<[T; N]>().write(sums) }
    }
}
