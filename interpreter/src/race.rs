//! Finds two iterations of a parallel loop that touch one element, at least one of them to write it.

use std::collections::hash_map::Entry;

use purlin_ir::Shape;
use rustc_hash::FxHashMap;

use crate::{Data, Datum, Machine, Run};

struct Touch {
    /// `None` once several iterations have read the element.
    iteration: Option<u64>,
    is_written: bool,
}

struct ParallelLoop {
    iteration: u64,
    /// Later allocations belong to one iteration.
    shared_allocations: usize,
    touched: FxHashMap<(usize, usize), Touch>,
}

#[derive(Default)]
pub(crate) struct Races {
    loops: Vec<ParallelLoop>,
    is_atomic: bool,
}

impl Races {
    /// How many parallel loops are open.
    pub fn mark(&self) -> usize {
        self.loops.len()
    }

    pub fn unwind_to(&mut self, mark: usize) {
        self.loops.truncate(mark);
    }
}

impl Machine<'_> {
    /// Runs the iterations of a parallel loop, one after the other, and fails if their order could matter.
    /// The lists are the lower bounds, the upper bounds and the steps; each iteration gets its indices.
    pub fn run_grid(
        &mut self,
        [lower, upper, steps]: [&[i64]; 3],
        mut iteration: impl FnMut(&mut Self, Data) -> Run,
    ) -> Run {
        self.require(steps.iter().all(|step| *step > 0), format_args!("has a step that is not positive"))?;
        let span = |dim: usize| if lower[dim] < upper[dim] { upper[dim].abs_diff(lower[dim]) } else { 0 };
        let trips: Shape =
            (0..steps.len()).map(|dim| span(dim).div_ceil(steps[dim] as u64).min(i64::MAX as u64) as i64).collect();
        self.afford(&trips, 1)?;
        let shared_allocations = self.memory.allocations.len();
        self.races.loops.push(ParallelLoop { iteration: 0, shared_allocations, touched: FxHashMap::default() });
        crate::for_each_index(&trips, |index| {
            self.races.loops.last_mut().into_iter().for_each(|innermost| innermost.iteration += 1);
            let indices =
                (0..index.len()).map(|dim| Datum::index(lower[dim].wrapping_add(index[dim].wrapping_mul(steps[dim]))));
            let overflows = |dim: usize| {
                lower[dim].wrapping_add(index[dim].wrapping_mul(steps[dim])).checked_add(steps[dim]).is_none()
            };
            self.require(!(0..index.len()).any(overflows), format_args!("has a counter that overflows"))?;
            self.in_allocation_scope(|machine| iteration(machine, indices.collect()))
        })?;
        self.races.loops.pop();
        Ok(())
    }

    /// Runs accesses that cannot race.
    pub fn atomically<T>(&mut self, access: impl FnOnce(&mut Self) -> Run<T>) -> Run<T> {
        let outer = std::mem::replace(&mut self.races.is_atomic, true);
        let outcome = access(self);
        self.races.is_atomic = outer;
        outcome
    }

    #[inline]
    pub(crate) fn note_access(&mut self, allocation: usize, position: usize, writes: bool) -> Run {
        let Races { loops, is_atomic } = &mut self.races;
        let mut sharing = loops.iter_mut().filter(|around| allocation < around.shared_allocations && !*is_atomic);
        let races = sharing.any(|around| match around.touched.entry((allocation, position)) {
            Entry::Vacant(first) => {
                first.insert(Touch { iteration: Some(around.iteration), is_written: writes });
                false
            }
            Entry::Occupied(earlier) => {
                let touch = earlier.into_mut();
                touch.iteration = touch.iteration.filter(|iteration| *iteration == around.iteration);
                touch.is_written |= writes;
                touch.is_written && touch.iteration.is_none()
            }
        });
        self.require(
            !races,
            format_args!(
                "is in a race: another iteration of a parallel loop touches the same element, and one of them writes"
            ),
        )
    }
}
