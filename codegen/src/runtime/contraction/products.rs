//! A contraction as a library's products of matrices.
//!
//! Where a group's loops cannot be read as one stride, as in a convolution's input, a tile that stays in the cache is
//! copied out first.

use std::collections::hash_map::Entry;
use std::ops::Range;

use smallvec::SmallVec;

use super::groups::Group;
use super::tiles::{Matrix, Tile};
use super::{A, B, Block, C, Groups, Operands, Real, Weights, for_each_task, with_scratch};

/// The bytes of a tile that is copied out.
const TILE_BYTES: usize = 384 << 10;

/// The columns of one step of the library's widest kernel.
const PANEL: usize = 64;

/// The most rows for which the library uses a panel as it lies, and does not pack it again.
const BAND: usize = 48;

/// The extent of each loop of a group, and its stride in `b`.
pub(super) type Side = SmallVec<[(usize, isize); 3]>;

pub(super) struct Products {
    groups: Groups,
    /// The numbers of rows, columns and terms.
    sizes: [usize; 3],
    /// For each operand that is a matrix as it lies: the strides of its rows and of its columns.
    strides: [Option<(isize, isize)>; 3],
    threads: usize,
    /// The rows and the columns of a task, without panels and with them.
    task_sizes: [[usize; 2]; 2],
}

impl Products {
    pub fn plan(groups: Groups, element_size: usize) -> Self {
        let strides = [A, B, C].map(|operand| {
            let [rows, columns] = Self::sides(&groups, operand);
            rows.stride(operand).zip(columns.stride(operand))
        });
        let (sizes, threads) = ([&groups.rows, &groups.columns, &groups.terms].map(Group::len), groups.threads());
        let mut plan = Self { groups, sizes, strides, threads, task_sizes: Default::default() };
        plan.task_sizes = [false, true].map(|has_panels| plan.task_size(element_size, has_panels));
        plan
    }

    fn sides(groups: &Groups, operand: usize) -> [&Group; 2] {
        match operand {
            A => [&groups.rows, &groups.terms],
            B => [&groups.terms, &groups.columns],
            _ => [&groups.rows, &groups.columns],
        }
    }

    fn tile<T>(&self, operand: usize, start: *mut T, [down, along]: [Range<usize>; 2]) -> Tile<'_, T> {
        let [rows, columns] = Self::sides(&self.groups, operand);
        Tile { start, operand, sides: [(rows, down), (columns, along)] }
    }

    /// The rows and the columns of a task.
    fn task_size(&self, element_size: usize, has_panels: bool) -> [usize; 2] {
        let ([m, n, k], room) = (self.sizes, TILE_BYTES / element_size);
        let is_copied = |operand: usize| self.strides[operand].is_none();
        // Equal parts that are no larger than `most`, unless that is below one step.
        let part = |whole: usize, most: usize, step: usize| {
            whole.div_ceil(whole.div_ceil((most / step).max(1) * step)).next_multiple_of(step).min(whole)
        };
        let mut rows = if is_copied(A) { part(m, room / k, BAND) } else { m };
        let mut columns = if is_copied(B) && !has_panels { part(n, room / k, PANEL) } else { n };
        if is_copied(C) && self.groups.columns.stride(C).is_none() {
            columns = part(columns, room / rows, PANEL);
        } else if is_copied(C) {
            rows = part(rows, room / columns, BAND);
        }
        let parts = self.threads.div_ceil(self.groups.batches.len() * m.div_ceil(rows) * n.div_ceil(columns));
        if columns >= parts * PANEL && (is_copied(B) || !is_copied(A)) {
            columns = part(columns, columns.div_ceil(parts).next_multiple_of(PANEL), PANEL);
        } else {
            rows = part(rows, rows.div_ceil(parts).next_multiple_of(6), 6);
        }
        [rows, columns]
    }

    /// A constant `b` in panels of columns, each of which is a dense matrix of rows. It is copied on the first call.
    unsafe fn panels<'w, T: Real>(&self, b: *mut T, weights: &'w mut Weights) -> Option<&'w Block> {
        let [m, n, k] = self.sizes;
        let holder = weights.constants.partition_point(|range| range.start <= b.addr()).checked_sub(1)?;
        let pays = self.groups.batches.len() == 1 && (m > 1 || self.groups.columns.stride(B) == Some(1));
        (pays && weights.constants[holder].contains(&b.addr())).then_some(())?;
        let side = |group: &Group| group.0.iter().map(|axis| (axis.extent, axis.strides[B])).collect();
        match weights.panels.entry((b.addr(), size_of::<T>(), Self::sides(&self.groups, B).map(side))) {
            Entry::Occupied(panels) => Some(panels.into_mut()),
            Entry::Vacant(place) => {
                let block = Block::new(k * n.next_multiple_of(PANEL) * size_of::<T>(), 1)?;
                for first in (0..n).step_by(PANEL) {
                    let tile = self.tile(B, b, [0..k, first..n.min(first + PANEL)]);
                    // SAFETY: the block has room for every panel.
                    unsafe { tile.gather(block.address(1).cast::<T>().add(first * k), 1, PANEL) };
                }
                Some(place.insert(block))
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Contractions::run`](super::Contractions::run).
    pub unsafe fn run<T: Real>(&self, operands: Operands<T>, overwrites: bool, weights: &mut Weights) {
        // SAFETY: the caller's promise.
        let panels = unsafe { self.panels(operands.0[B], weights) };
        let ([m, n, _], [rows, columns]) = (self.sizes, self.task_sizes[usize::from(panels.is_some())]);
        let (down, along) = (m.div_ceil(rows), n.div_ceil(columns));
        for_each_task(self.groups.batches.len() * down * along, self.threads, |number| {
            let (row, column) = (number / along % down * rows, number % along * columns);
            let starts = operands.of_batch(&self.groups.batches, number / (down * along));
            // SAFETY: the ranges lie in the groups, and no two tasks have the same part of `c`.
            unsafe { self.task(starts, [row..m.min(row + rows), column..n.min(column + columns)], panels, overwrites) }
        });
    }

    unsafe fn task<T: Real>(
        &self,
        starts: [*mut T; 3],
        [rows, columns]: [Range<usize>; 2],
        panels: Option<&Block>,
        overwrites: bool,
    ) {
        let k = self.sizes[2];
        let ranges = [[rows.clone(), 0..k], [0..k, columns.clone()], [rows.clone(), columns.clone()]];
        let tile = |operand: usize| self.tile(operand, starts[operand], ranges[operand].clone());
        // For one row the library sums in memory, and for two in registers, which is quicker. So one is computed twice.
        let is_doubled = rows.len() == 1 && panels.is_some();
        let height = rows.len() + usize::from(is_doubled);
        let places = [A, B, C].map(|operand| {
            let ((row, column), [down, along]) = (self.strides[operand]?, &ranges[operand]);
            let first = starts[operand].wrapping_offset(down.start as isize * row + along.start as isize * column);
            (operand != C || !is_doubled).then_some(Matrix(first, row, column))
        });
        let needs_copy = |operand: usize| places[operand].is_none() && (operand != B || panels.is_none());
        // A copy of `b` is padded to whole vectors, which spares the library another one.
        let width = if needs_copy(B) && needs_copy(C) { columns.len().next_multiple_of(16) } else { columns.len() };
        let sizes = [rows.len() * k, k * width, height * width];
        let room = [A, B, C].map(|operand| if needs_copy(operand) { sizes[operand].next_multiple_of(16) } else { 0 });
        // SAFETY: the scratch has room for the copies, and the matrices describe the tiles or their copies.
        with_scratch(room.iter().sum(), |scratch: *mut T| unsafe {
            let dense = [0, room[A], room[A] + room[B]].map(|before| scratch.add(before));
            let a = places[A].unwrap_or_else(|| {
                let inner = tile(A).inner_side();
                tile(A).gather(dense[A], inner, ranges[A][inner].len())
            });
            let a = if is_doubled { Matrix(a.0, 0, a.2) } else { a };
            let c = places[C].unwrap_or(Matrix(dense[C], width as isize, 1));
            let adds = places[C].is_some() && !overwrites;
            if let Some(panels) = panels {
                for first in (0..columns.len()).step_by(PANEL) {
                    let b = Matrix(panels.address(1).cast::<T>().add((columns.start + first) * k), PANEL as isize, 1);
                    for top in (0..height).step_by(BAND) {
                        let a = Matrix(a.0.offset(top as isize * a.1), a.1, a.2);
                        let c = Matrix(c.0.offset(top as isize * c.1 + first as isize * c.2), c.1, c.2);
                        multiply([BAND.min(height - top), PANEL.min(columns.len() - first), k], a, b, c, adds);
                    }
                }
            } else {
                let b = places[B].unwrap_or_else(|| tile(B).gather(dense[B], 1, width));
                multiply([rows.len(), width, k], a, b, c, adds);
            }
            if places[C].is_none() {
                tile(C).scatter(dense[C], width, overwrites);
            }
        })
    }
}

unsafe fn multiply<T: Real>([m, n, k]: [usize; 3], a: Matrix<T>, b: Matrix<T>, c: Matrix<T>, adds: bool) {
    let one = T::from(1.0);
    // SAFETY: the matrices have these sizes.
    unsafe {
        gemm::gemm(
            m,
            n,
            k,
            c.0,
            c.2,
            c.1,
            adds,
            a.0,
            a.2,
            a.1,
            b.0,
            b.2,
            b.1,
            one,
            one,
            false,
            false,
            false,
            gemm::Parallelism::None,
        )
    }
}
