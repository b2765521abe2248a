//! `c += a * b` over any nest of loops with linear subscripts.
//!
//! The loops fall into four groups by the operands that they move: batches, rows, columns and terms. How to go through
//! them is planned on the first call with those loops.

mod groups;
mod products;
mod tiles;
mod windows;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

pub(crate) use groups::Axis;
use groups::Group;
use products::Products;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use windows::Windows;

use super::{Block, threads};

/// The multiplications from which a second thread pays.
const SHARED_WORK: usize = 1 << 21;

/// How many plans are kept. A program with dynamic shapes may need ever new ones.
const KEPT_PLANS: usize = 1 << 12;

const A: usize = 0;
const B: usize = 1;
const C: usize = 2;

pub(crate) trait Real:
    Copy + Default + Send + Sync + std::ops::AddAssign + std::ops::Mul<Output = Self> + From<f32> + 'static
{
}

impl Real for f32 {}
impl Real for f64 {}

/// The first elements of `a`, `b` and `c`.
#[derive(Clone, Copy)]
struct Operands<T>([*mut T; 3]);

// SAFETY: the tasks of a plan only read `a` and `b`, and each writes its own elements of `c`.
unsafe impl<T> Sync for Operands<T> {}

impl<T> Operands<T> {
    fn of_batch(&self, batches: &Group, batch: usize) -> [*mut T; 3] {
        [A, B, C].map(|operand| self.0[operand].wrapping_offset(batches.offset(operand, batch)))
    }
}

struct Groups {
    batches: Group,
    rows: Group,
    columns: Group,
    terms: Group,
}

impl Groups {
    fn of(axes: &[Axis]) -> Self {
        let moving = |moves: fn([bool; 3]) -> bool| {
            axes.iter().filter(move |axis| moves(axis.strides.map(|stride| stride != 0)))
        };
        let terms = |operand| Group::new(moving(|[_, _, c]| !c), operand);
        Self {
            batches: Group::new(moving(|[a, b, c]| a && b && c), C),
            rows: Group::new(moving(|[_, b, c]| !b && c), C),
            columns: Group::new(moving(|[a, b, c]| !a && b && c), C),
            terms: Some(terms(A)).filter(|terms| terms.stride(A).is_some()).unwrap_or_else(|| terms(B)),
        }
    }

    /// How many threads share the work.
    fn threads(&self) -> usize {
        let sizes = [&self.batches, &self.rows, &self.columns, &self.terms].map(Group::len);
        if sizes.into_iter().fold(1, usize::saturating_mul) >= SHARED_WORK { threads::count() } else { 1 }
    }
}

enum Method {
    Products(Box<Products>),
    Windows(Box<Windows>),
}

struct Plan {
    /// Whether `a` and `b` change places.
    is_swapped: bool,
    method: Method,
}

impl Plan {
    fn new(axes: &[Axis], element_size: usize) -> Self {
        let mut axes: SmallVec<[Axis; 8]> = axes.iter().copied().filter(|axis| axis.extent != 1).collect();
        // Vectors go along the columns, so those are the loops along which `c` is densest.
        let free = axes.iter().filter(|axis| axis.strides[C] != 0 && axis.strides[..C].contains(&0));
        let is_swapped =
            free.min_by_key(|axis| axis.strides[C].unsigned_abs()).is_some_and(|axis| axis.strides[B] == 0);
        if is_swapped {
            axes.iter_mut().for_each(|axis| axis.strides.swap(A, B));
        }
        let groups = Groups::of(&axes);
        let method = Windows::plan(&groups).map_or_else(
            || Method::Products(Products::plan(groups, element_size).into()),
            |it| Method::Windows(it.into()),
        );
        Self { is_swapped, method }
    }
}

/// What a program's contractions keep from call to call.
#[derive(Default)]
pub(crate) struct Contractions {
    /// The plans for `f32`, and those for `f64`.
    plans: [FxHashMap<Box<[Axis]>, Plan>; 2],
    weights: Weights,
}

/// The constants of a program, and those of them that have been rearranged for the library.
#[derive(Default)]
struct Weights {
    /// Sorted addresses of bytes that never change.
    constants: Vec<Range<usize>>,
    /// By a constant's address, the size of its numbers, and its strides along the terms and the columns.
    panels: FxHashMap<(usize, usize, [products::Side; 2]), Block>,
}

impl Contractions {
    pub fn new(mut constants: Vec<Range<usize>>) -> Self {
        constants.sort_by_key(|range| range.start);
        Self { weights: Weights { constants, ..Weights::default() }, ..Self::default() }
    }

    /// # Safety
    ///
    /// Every iteration must lie in the three buffers. `c` must overlap neither of the others, nor itself.
    pub unsafe fn run<T: Real>(&mut self, mut operands: [*mut T; 3], axes: &[Axis], overwrites: bool) {
        if axes.iter().any(|axis| axis.extent == 0) {
            return;
        }
        let plans = &mut self.plans[size_of::<T>() / 8];
        let plan = match plans.get(axes) {
            Some(plan) => plan,
            None => {
                if plans.len() == KEPT_PLANS {
                    plans.clear();
                }
                plans.entry(axes.into()).or_insert(Plan::new(axes, size_of::<T>()))
            }
        };
        if plan.is_swapped {
            operands.swap(A, B);
        }
        // SAFETY: the caller's promise.
        unsafe {
            match &plan.method {
                Method::Products(products) => products.run(Operands(operands), overwrites, &mut self.weights),
                Method::Windows(windows) => windows.run(Operands(operands), overwrites),
            }
        }
    }
}

/// Runs each task once, on several threads if that has been found to pay.
fn for_each_task(tasks: usize, threads: usize, run: impl Fn(usize) + Sync) {
    if threads > 1 { threads::share_out(tasks, run) } else { (0..tasks).for_each(run) }
}

/// Lends this thread's room for so many numbers, which starts on a cache line.
fn with_scratch<T, R>(count: usize, work: impl FnOnce(*mut T) -> R) -> R {
    thread_local! {
        static SCRATCH: RefCell<Vec<u128>> = const { RefCell::new(Vec::new()) };
    }
    SCRATCH.with_borrow_mut(|scratch| {
        let words = (count * size_of::<T>()).div_ceil(16) + 4;
        if scratch.len() < words {
            scratch.resize(words, 0);
        }
        work(scratch.as_mut_ptr().map_addr(|address| address.next_multiple_of(64)).cast())
    })
}

/// Runs code as compiled for the widest vectors that this processor has. That holds for all that is inlined in it.
#[inline(always)]
fn with_wide_vectors(work: impl FnOnce()) {
    static VECTORS: LazyLock<pulp::Arch> = LazyLock::new(pulp::Arch::new);
    VECTORS.dispatch(work)
}
