//! Dense numbers for part of a module, and a worklist over them.

use std::hash::Hash;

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
    /// The first level has a bit for each number. Each further one has a bit for each word of the one before, which is
    /// set if that word is not zero. The last is one word.
    levels: Vec<Vec<u64>>,
}

impl Worklist {
    pub fn new(size: usize) -> Self {
        let lengths =
            std::iter::successors(Some(size.div_ceil(64).max(1)), |&words| (words > 1).then(|| words.div_ceil(64)));
        Self { levels: lengths.map(|words| vec![0; words]).collect() }
    }

    pub fn push(&mut self, number: usize) {
        let mut bit = number;
        for level in &mut self.levels {
            level[bit / 64] |= 1 << (bit % 64);
            bit /= 64;
        }
    }

    pub fn pop(&mut self) -> Option<usize> {
        let mut number = 0;
        for level in self.levels.iter().rev() {
            number = number * 64 + std::num::NonZero::new(level[number])?.trailing_zeros() as usize;
        }
        let mut bit = number;
        for level in &mut self.levels {
            level[bit / 64] &= !(1 << (bit % 64));
            bit /= 64;
            if level[bit] != 0 {
                break;
            }
        }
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

#[cfg(test)]
mod tests {
    use super::Worklist;

    #[test]
    fn a_worklist_gives_each_number_once_and_the_smallest_first() {
        assert_eq!(Worklist::new(0).pop(), None);
        let mut pending = Worklist::new(300_000);
        [299_999, 64, 4096, 63, 64].into_iter().for_each(|number| pending.push(number));
        assert_eq!(pending.pop(), Some(63));
        pending.push(0);
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| pending.pop())), [0, 64, 4096, 299_999]);
    }
}
