//! Finding the tensors or operands that matter at some positions and in some part of a buffer.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use crate::ids::Id;
use crate::place::Place;

/// Some positions, or some indices of one dimension.
pub(crate) type Interval = RangeInclusive<u32>;

/// A part of a whole buffer, seen along one dimension.
#[derive(Clone)]
pub(crate) struct Tile {
    pub root: Place,
    pub indices: Interval,
}

/// Level, start, number and end. An interval of level `n` is shorter than `2^n`, so those that reach a point start in a
/// known range of each level.
type Entry = (u8, u32, u32, u32);

/// Numbered intervals. Each tensor starts with a set of its own, so a set of one allocates nothing.
pub(crate) struct IntervalSet<I> {
    entries: Entries,
    ids: PhantomData<I>,
}

enum Entries {
    None,
    One(Entry),
    Many(Box<Many>),
}

struct Many {
    entries: BTreeSet<Entry>,
    /// Bit `n` is set if there is one of level `n`.
    levels: u64,
}

impl Entries {
    fn insert(&mut self, entry: Entry) {
        match self {
            Self::None => *self = Self::One(entry),
            Self::One(first) => {
                let levels = 1 << first.0 | 1 << entry.0;
                *self = Self::Many(Box::new(Many { entries: [*first, entry].into(), levels }));
            }
            Self::Many(many) => {
                many.entries.insert(entry);
                many.levels |= 1 << entry.0;
            }
        }
    }

    /// The only entry, or else the set of several.
    fn parts(&self) -> (Option<&Entry>, Option<&Many>) {
        match self {
            Self::None => (None, None),
            Self::One(only) => (Some(only), None),
            Self::Many(many) => (None, Some(many)),
        }
    }

    fn iter(&self) -> impl Iterator<Item = &Entry> {
        let (only, many) = self.parts();
        only.into_iter().chain(many.into_iter().flat_map(|many| &many.entries))
    }
}

impl Many {
    /// The entries that start close enough to the interval to meet it.
    fn near(&self, start: u32, end: u32) -> impl Iterator<Item = &Entry> {
        let remaining = std::iter::successors(Some(self.levels), |levels| Some(levels & levels.checked_sub(1)?));
        let levels = remaining.take_while(|levels| *levels != 0).map(|levels| levels.trailing_zeros() as u8);
        levels.flat_map(move |level| {
            let earliest = (u64::from(start) + 2).saturating_sub(1 << level) as u32;
            self.entries.range((level, earliest, 0, 0)..=(level, end, u32::MAX, u32::MAX))
        })
    }
}

impl<I> Default for IntervalSet<I> {
    fn default() -> Self {
        Self { entries: Entries::None, ids: PhantomData }
    }
}

impl<I: Id> IntervalSet<I> {
    pub fn insert(&mut self, id: I, interval: &Interval) {
        let (start, end) = (*interval.start(), *interval.end());
        let level = (u64::from(end - start) + 1).ilog2() as u8 + 1;
        self.entries.insert((level, start, id.index() as u32, end));
    }

    fn absorb(&mut self, other: Self) {
        other.entries.iter().for_each(|entry| self.entries.insert(*entry));
    }

    fn all(&self) -> impl Iterator<Item = I> {
        self.entries.iter().map(|entry| I::new(entry.2 as usize))
    }

    /// Those that have a point in common with `interval`, shortest first.
    pub fn meeting(&self, interval: &Interval) -> impl Iterator<Item = I> + use<'_, I> {
        self.search(interval).flatten()
    }

    /// The steps of [`IntervalSet::meeting`], some of which find nothing.
    fn search(&self, interval: &Interval) -> impl Iterator<Item = Option<I>> + use<'_, I> {
        let (start, end) = (*interval.start(), *interval.end());
        let (only, many) = self.entries.parts();
        let only = only.filter(|(_, its_start, ..)| *its_start <= end);
        let near = only.into_iter().chain(many.into_iter().flat_map(move |many| many.near(start, end)));
        near.map(move |&(.., id, its_end)| (its_end >= start).then_some(I::new(id as usize)))
    }
}

/// Numbered things that last for some positions. Those that are confined to a tile are also found by that.
pub(crate) struct Index<I> {
    untiled: IntervalSet<I>,
    tiled: Option<Box<Tiled<I>>>,
}

struct Tiled<I> {
    by_time: IntervalSet<I>,
    by_tile: IntervalSet<I>,
    /// The root of all the tiles, if they have one.
    root: Option<Place>,
}

impl<I> Default for Index<I> {
    fn default() -> Self {
        Self { untiled: IntervalSet::default(), tiled: None }
    }
}

impl<I: Id> Index<I> {
    pub fn insert(&mut self, id: I, time: &Interval, tile: Option<&Tile>) {
        let Some(tile) = tile else { return self.untiled.insert(id, time) };
        let tiled = self.tiled_at(Some(tile.root));
        tiled.by_time.insert(id, time);
        tiled.by_tile.insert(id, &tile.indices);
    }

    fn tiled_at(&mut self, root: Option<Place>) -> &mut Tiled<I> {
        let new = || Box::new(Tiled { by_time: IntervalSet::default(), by_tile: IntervalSet::default(), root });
        let tiled = self.tiled.get_or_insert_with(new);
        tiled.root = tiled.root.filter(|_| tiled.root == root);
        tiled
    }

    pub fn absorb(&mut self, other: Self) {
        self.untiled.absorb(other.untiled);
        if let Some(other) = other.tiled {
            let tiled = self.tiled_at(other.root);
            tiled.by_time.absorb(other.by_time);
            tiled.by_tile.absorb(other.by_tile);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = I> {
        self.untiled.all().chain(self.tiled.iter().flat_map(|tiled| tiled.by_time.all()))
    }

    /// The first answer of `test`. It is asked about everything that meets both `time` and `tile`, and may be asked
    /// about what meets only one of them.
    pub fn find_map<T>(&self, time: &Interval, tile: Option<&Tile>, mut test: impl FnMut(I) -> Option<T>) -> Option<T> {
        /// If both searches take more steps than this, it does not matter which is shorter.
        const MANY: usize = 1024;
        if let found @ Some(_) = self.untiled.meeting(time).find_map(&mut test) {
            return found;
        }
        let tiled = self.tiled.as_ref()?;
        if let Some(tile) = tile.filter(|tile| tiled.root == Some(tile.root)) {
            let mut in_tile = tiled.by_tile.search(&tile.indices);
            let is_shorter = tiled.by_time.search(time).take(MANY).any(|_| in_tile.next().is_none());
            if is_shorter {
                return tiled.by_tile.meeting(&tile.indices).find_map(test);
            }
        }
        tiled.by_time.meeting(time).find_map(test)
    }
}
