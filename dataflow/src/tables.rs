//! Dense numbers for part of a module, and a worklist over them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use fixedbitset::FixedBitSet;
use purlin_ir::Entity;
use rustc_hash::FxHashMap;

/// Numbers some handles from zero, in memory proportional to their count and not to the module's size.
pub(crate) enum Numbering<K> {
    /// The handles lie close together: a slot for each from the first on.
    Window {
        first: usize,
        numbers: Vec<u32>,
    },
    Scattered(FxHashMap<K, u32>),
}

impl<K: Entity + Hash> Numbering<K> {
    const ABSENT: u32 = u32::MAX;
    /// A window may have this many slots for each handle.
    const SLACK: usize = 8;

    pub fn new(keys: &[K]) -> Self {
        let indices = || keys.iter().map(|key| key.index());
        let (first, end) = (indices().min().unwrap_or(0), indices().max().map_or(0, |last| last + 1));
        if end - first > Self::SLACK * keys.len() {
            return Self::Scattered(keys.iter().copied().zip(0..).collect());
        }
        let mut numbers = vec![Self::ABSENT; end - first];
        indices().zip(0..).for_each(|(index, number)| numbers[index - first] = number);
        Self::Window { first, numbers }
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<usize> {
        let number = match self {
            Self::Window { first, numbers } => numbers.get(key.index().wrapping_sub(*first)),
            Self::Scattered(numbers) => numbers.get(&key),
        };
        number.filter(|&&number| number != Self::ABSENT).map(|&number| number as usize)
    }
}

/// A set of numbers that gives up the smallest first.
pub(crate) struct Worklist {
    heap: BinaryHeap<Reverse<u32>>,
    pending: FixedBitSet,
}

impl Worklist {
    pub fn new(size: usize) -> Self {
        Self { heap: BinaryHeap::new(), pending: FixedBitSet::with_capacity(size) }
    }

    pub fn push(&mut self, number: usize) {
        if !self.pending.put(number) {
            self.heap.push(Reverse(number as u32));
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        let number = self.heap.pop()?.0 as usize;
        self.pending.remove(number);
        Some(number)
    }
}

/// Lists of items by number, stored in one vector.
pub(crate) struct Lists<T> {
    ends: Vec<u32>,
    items: Vec<T>,
}

impl<T> Lists<T> {
    /// Groups items by their number, which is below `count`, and keeps their order.
    pub fn new(count: usize, mut items: Vec<(usize, T)>) -> Self {
        items.sort_by_key(|(number, _)| *number);
        let mut ends = vec![0; count + 1];
        items.iter().for_each(|(number, _)| ends[number + 1] += 1);
        (0..count).for_each(|number| ends[number + 1] += ends[number]);
        Self { ends, items: items.into_iter().map(|(_, item)| item).collect() }
    }

    #[inline]
    pub fn get(&self, number: usize) -> &[T] {
        &self.items[self.ends[number] as usize..self.ends[number + 1] as usize]
    }
}
