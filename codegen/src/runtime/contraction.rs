//! `c += a * b` over any nest of loops with linear subscripts, by a library's products of matrices.
//!
//! The loops fall into four groups by the operands that they move: batches, rows, columns and terms. Where a group's
//! loops cannot be read as one stride, as in a convolution's input, a tile that stays in the cache is copied out first.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Block;

/// The bytes of a tile that is copied out.
const TILE_BYTES: usize = 384 << 10;

/// The columns of one step of the library's widest kernel.
const PANEL: usize = 64;

/// The most rows for which the library uses a panel as it lies, and does not pack it again.
const BAND: usize = 48;

/// The multiplications from which a second thread pays.
const SHARED_WORK: usize = 1 << 21;

const A: usize = 0;
const B: usize = 1;
const C: usize = 2;

pub(crate) trait Real: Copy + Default + Send + Sync + std::ops::AddAssign + From<f32> + 'static {}

impl Real for f32 {}
impl Real for f64 {}

/// A loop, as native code lays it out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct Axis {
    extent: usize,
    strides: [isize; 3],
}

/// Loops that are counted through as one index, outermost first. There is at least one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Group(SmallVec<[Axis; 4]>);

impl Group {
    /// The loops in the order in which they lie in an operand.
    fn new<'a>(axes: impl Iterator<Item = &'a Axis>, operand: usize) -> Self {
        let mut axes: SmallVec<[Axis; 4]> = axes.copied().collect();
        axes.sort_by_key(|axis| std::cmp::Reverse(axis.strides[operand].unsigned_abs()));
        if axes.is_empty() {
            axes.push(Axis { extent: 1, strides: [1; 3] });
        }
        Self(axes)
    }

    fn len(&self) -> usize {
        self.0.iter().map(|axis| axis.extent).product()
    }

    /// The length and the stride of the innermost stretch that is evenly spaced in an operand.
    fn run(&self, operand: usize) -> (usize, isize) {
        let (mut length, stride) = (1, self.0[self.0.len() - 1].strides[operand]);
        for axis in self.0.iter().rev() {
            if axis.strides[operand] != stride * length as isize {
                break;
            }
            length *= axis.extent;
        }
        (length, stride)
    }

    /// The one stride that the whole group has in an operand, if it has one.
    fn stride(&self, operand: usize) -> Option<isize> {
        let (length, stride) = self.run(operand);
        (length == self.len()).then_some(stride)
    }

    fn offset(&self, operand: usize, index: usize) -> isize {
        let step = |(rest, offset): (usize, isize), axis: &Axis| {
            (rest / axis.extent, offset + (rest % axis.extent) as isize * axis.strides[operand])
        };
        self.0.iter().rfold((index, 0), step).1
    }

    /// A range of the index as evenly spaced stretches: each one's offset and length.
    fn runs(&self, operand: usize, mut range: Range<usize>) -> Vec<(isize, usize)> {
        let (whole, _) = self.run(operand);
        let next = || {
            let (start, length) = (range.start, range.len().min(whole - range.start % whole));
            range.start += length;
            (length > 0).then(|| (self.offset(operand, start), length))
        };
        std::iter::from_fn(next).collect()
    }
}

/// A matrix, by its first element and the strides of its rows and of its columns.
#[derive(Clone, Copy)]
struct Matrix<T>(*mut T, isize, isize);

/// The part of an operand that two ranges select.
struct Tile<'g, T> {
    start: *mut T,
    operand: usize,
    sides: [(&'g Group, Range<usize>); 2],
}

impl<T: Real> Tile<'_, T> {
    fn len(&self) -> usize {
        self.sides[0].1.len() * self.sides[1].1.len()
    }

    /// The tile where it is, if each side has one stride.
    fn in_place(&self) -> Option<Matrix<T>> {
        let [(rows, down), (columns, along)] = &self.sides;
        let (row, column) = (rows.stride(self.operand)?, columns.stride(self.operand)?);
        Some(Matrix(self.start.wrapping_offset(down.start as isize * row + along.start as isize * column), row, column))
    }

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
    fn inner_side(&self) -> usize {
        let [rows, columns] = [0, 1].map(|side| self.sides[side].0.run(self.operand).1.unsigned_abs());
        usize::from(columns <= rows)
    }

    /// Copies the tile to `dense`, which must have room.
    unsafe fn gather(&self, dense: *mut T, inner: usize, pitch: usize) -> Matrix<T> {
        // SAFETY: each run lies in the operand, and its place in the room.
        self.for_each_run(dense, inner, pitch, |from, stride, to, length| unsafe {
            match (stride, length) {
                (1, 4..=8) => copy_ends::<T, 4>(from, to, length),
                (1, 9..=16) => copy_ends::<T, 8>(from, to, length),
                (1, 17..) => std::ptr::copy_nonoverlapping(from, to, length),
                (2, _) => (0..length).for_each(|at| *to.add(at) = *from.add(2 * at)),
                _ => (0..length).for_each(|at| *to.add(at) = *from.offset(at as isize * stride)),
            }
        });
        Self::dense(dense, inner, pitch)
    }

    /// Puts a dense matrix of rows into the tile, or adds it.
    unsafe fn scatter(&self, dense: *mut T, pitch: usize, overwrites: bool) {
        // SAFETY: as in `gather`.
        self.for_each_run(dense, 1, pitch, |to, stride, from, length| unsafe {
            match (overwrites, stride) {
                (false, 1) => (0..length).for_each(|at| *to.add(at) += *from.add(at)),
                (false, _) => (0..length).for_each(|at| *to.offset(at as isize * stride) += *from.add(at)),
                (true, _) => (0..length).for_each(|at| *to.offset(at as isize * stride) = *from.add(at)),
            }
        });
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

/// A constant's address, the size of its numbers, its terms and its columns.
type Rearrangement = (usize, usize, Group, Group);

/// The constants of a program, and those of them that have been rearranged for the library.
#[derive(Default)]
pub(crate) struct Weights {
    /// Sorted addresses of bytes that never change.
    pub constants: Vec<Range<usize>>,
    rearranged: Mutex<FxHashMap<Rearrangement, Arc<Block>>>,
}

impl Weights {
    /// A constant in panels of columns, each of which is a dense matrix of rows. It is copied on the first call.
    unsafe fn panels<T: Real>(&self, start: *mut T, terms: &Group, columns: &Group) -> Option<Arc<Block>> {
        let holder = self.constants.partition_point(|range| range.start <= start.addr()).checked_sub(1)?;
        self.constants[holder].contains(&start.addr()).then_some(())?;
        let mut all = self.rearranged.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (start.addr(), size_of::<T>(), terms.clone(), columns.clone());
        if !all.contains_key(&key) {
            let block = Block::new(terms.len() * columns.len().next_multiple_of(PANEL) * size_of::<T>(), 1)?;
            for first in (0..columns.len()).step_by(PANEL) {
                let tile = Tile {
                    start,
                    operand: B,
                    sides: [(terms, 0..terms.len()), (columns, first..columns.len().min(first + PANEL))],
                };
                // SAFETY: the block has room for every panel.
                unsafe { tile.gather(block.address(1).cast::<T>().add(first * terms.len()), 1, PANEL) };
            }
            all.insert(key.clone(), Arc::new(block));
        }
        all.get(&key).cloned()
    }
}

thread_local! {
    static SCRATCH: RefCell<Vec<u128>> = const { RefCell::new(Vec::new()) };
}

struct Plan<T> {
    operands: [*mut T; 3],
    batches: Group,
    rows: Group,
    columns: Group,
    terms: Group,
    overwrites: bool,
    /// `b` as [`Weights::panels`] has it.
    panels: Option<Arc<Block>>,
}

// SAFETY: the tasks of a plan only read `a` and `b`, and each writes its own elements of `c`.
unsafe impl<T> Sync for Plan<T> {}

/// # Safety
///
/// Every iteration must lie in the three buffers. `c` must overlap neither of the others, nor itself.
pub(crate) unsafe fn contract<T: Real>(mut operands: [*mut T; 3], axes: &[Axis], overwrites: bool, weights: &Weights) {
    let mut axes: SmallVec<[Axis; 8]> = axes.iter().copied().filter(|axis| axis.extent != 1).collect();
    if axes.iter().any(|axis| axis.extent == 0) {
        return;
    }
    // The library's vectors go along the columns, so those are the loops along which `c` is densest.
    let free = axes.iter().filter(|axis| axis.strides[C] != 0 && axis.strides[..C].contains(&0));
    if free.min_by_key(|axis| axis.strides[C].unsigned_abs()).is_some_and(|axis| axis.strides[B] == 0) {
        operands.swap(A, B);
        axes.iter_mut().for_each(|axis| axis.strides.swap(A, B));
    }
    let moving =
        |moves: fn([bool; 3]) -> bool| axes.iter().filter(move |axis| moves(axis.strides.map(|stride| stride != 0)));
    let terms = |operand| Group::new(moving(|[_, _, c]| !c), operand);
    let mut plan = Plan {
        operands,
        batches: Group::new(moving(|[a, b, c]| a && b && c), C),
        rows: Group::new(moving(|[_, b, c]| !b && c), C),
        columns: Group::new(moving(|[a, b, c]| !a && b && c), C),
        terms: Some(terms(A)).filter(|terms| terms.stride(A).is_some()).unwrap_or_else(|| terms(B)),
        overwrites,
        panels: None,
    };
    if plan.batches.len() == 1 && (plan.rows.len() > 1 || plan.columns.stride(B) == Some(1)) {
        // SAFETY: the caller's promise.
        plan.panels = unsafe { weights.panels(operands[B], &plan.terms, &plan.columns) };
    }
    // SAFETY: likewise.
    unsafe { plan.run() }
}

impl<T: Real> Plan<T> {
    fn tile(&self, operand: usize, batch: usize, rows: &Range<usize>, columns: &Range<usize>) -> Tile<'_, T> {
        let (rows, columns, terms) =
            ((&self.rows, rows.clone()), (&self.columns, columns.clone()), (&self.terms, 0..self.terms.len()));
        let sides = match operand {
            A => [rows, terms],
            B => [terms, columns],
            _ => [rows, columns],
        };
        Tile { start: self.operands[operand].wrapping_offset(self.batches.offset(operand, batch)), operand, sides }
    }

    /// The rows and the columns of a task.
    fn task_size(&self, least_tasks: usize) -> [usize; 2] {
        let (m, n, room) = (self.rows.len(), self.columns.len(), TILE_BYTES / size_of::<T>());
        let is_copied = |operand| self.tile(operand, 0, &(0..m), &(0..n)).in_place().is_none();
        // Equal parts that are no larger than `most`, unless that is below one step.
        let part = |whole: usize, most: usize, step: usize| {
            whole.div_ceil(whole.div_ceil((most / step).max(1) * step)).next_multiple_of(step).min(whole)
        };
        let mut rows = if is_copied(A) { part(m, room / self.terms.len(), BAND) } else { m };
        let mut columns =
            if is_copied(B) && self.panels.is_none() { part(n, room / self.terms.len(), PANEL) } else { n };
        if is_copied(C) && self.columns.stride(C).is_none() {
            columns = part(columns, room / rows, PANEL);
        } else if is_copied(C) {
            rows = part(rows, room / columns, BAND);
        }
        let parts = least_tasks.div_ceil(self.batches.len() * m.div_ceil(rows) * n.div_ceil(columns));
        if columns >= parts * PANEL && (is_copied(B) || !is_copied(A)) {
            columns = part(columns, columns.div_ceil(parts).next_multiple_of(PANEL), PANEL);
        } else {
            rows = part(rows, rows.div_ceil(parts).next_multiple_of(6), 6);
        }
        [rows, columns]
    }

    unsafe fn run(&self) {
        let (m, n) = (self.rows.len(), self.columns.len());
        let work = [n, self.terms.len(), self.batches.len()].into_iter().fold(m, usize::saturating_mul);
        let threads = if work >= SHARED_WORK { *THREADS } else { 1 };
        let [rows, columns] = self.task_size(threads);
        let (down, along) = (m.div_ceil(rows), n.div_ceil(columns));
        let task = |number: usize| {
            let (batch, row, column) =
                (number / (down * along), number / along % down * rows, number % along * columns);
            // SAFETY: the ranges lie in the groups, and no two tasks have the same part of `c`.
            SCRATCH.with_borrow_mut(|scratch| unsafe {
                self.task(batch, row..m.min(row + rows), column..n.min(column + columns), scratch)
            });
        };
        let tasks = 0..self.batches.len() * down * along;
        if threads > 1 { tasks.into_par_iter().for_each(task) } else { tasks.for_each(task) }
    }

    unsafe fn task(&self, batch: usize, rows: Range<usize>, columns: Range<usize>, scratch: &mut Vec<u128>) {
        let (tiles, k) = ([A, B, C].map(|operand| self.tile(operand, batch, &rows, &columns)), self.terms.len());
        // For one row the library sums in memory, and for two in registers, which is quicker. So one is computed twice.
        let is_doubled = rows.len() == 1 && self.panels.is_some();
        let height = rows.len() + usize::from(is_doubled);
        let places = [tiles[A].in_place(), tiles[B].in_place(), tiles[C].in_place().filter(|_| !is_doubled)];
        let needs_copy = |operand: usize| places[operand].is_none() && (operand != B || self.panels.is_none());
        // A copy of `b` is padded to whole vectors, which spares the library another one.
        let width = if needs_copy(B) && needs_copy(C) { columns.len().next_multiple_of(16) } else { columns.len() };
        let sizes = [tiles[A].len(), k * width, height * width];
        let room = [A, B, C].map(|operand| if needs_copy(operand) { sizes[operand].next_multiple_of(16) } else { 0 });
        let words = (room.iter().sum::<usize>() * size_of::<T>()).div_ceil(16) + 4;
        if scratch.len() < words {
            scratch.resize(words, 0);
        }
        let start = scratch.as_mut_ptr().map_addr(|address| address.next_multiple_of(64)).cast::<T>();
        let dense = [0, room[A], room[A] + room[B]].map(|before| start.wrapping_add(before));
        // SAFETY: the scratch has room for the copies, and the matrices describe the tiles or their copies.
        unsafe {
            let a = places[A].unwrap_or_else(|| {
                let inner = tiles[A].inner_side();
                tiles[A].gather(dense[A], inner, tiles[A].sides[inner].1.len())
            });
            let a = if is_doubled { Matrix(a.0, 0, a.2) } else { a };
            let c = places[C].unwrap_or(Matrix(dense[C], width as isize, 1));
            let adds = places[C].is_some() && !self.overwrites;
            if let Some(panels) = &self.panels {
                for first in (0..columns.len()).step_by(PANEL) {
                    let b = Matrix(panels.address(1).cast::<T>().add((columns.start + first) * k), PANEL as isize, 1);
                    for top in (0..height).step_by(BAND) {
                        let a = Matrix(a.0.offset(top as isize * a.1), a.1, a.2);
                        let c = Matrix(c.0.offset(top as isize * c.1 + first as isize * c.2), c.1, c.2);
                        multiply([BAND.min(height - top), PANEL.min(columns.len() - first), k], a, b, c, adds);
                    }
                }
            } else {
                let b = places[B].unwrap_or_else(|| tiles[B].gather(dense[B], 1, width));
                multiply([rows.len(), width, k], a, b, c, adds);
            }
            if places[C].is_none() {
                tiles[C].scatter(dense[C], width, self.overwrites);
            }
        }
    }
}

static THREADS: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| match std::thread::available_parallelism() {
    Ok(cores) if cores.get() > 1 => rayon::current_num_threads(),
    _ => 1,
});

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
