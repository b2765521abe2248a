//! Handles into an arena, and the vectors that they index.

use std::ops::{Index, IndexMut, Range};

use crate::Entity;

/// Tells arenas apart. Only debug builds keep it, so that a release build's handles are 32 bits wide.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ArenaId(#[cfg(debug_assertions)] u32);

impl ArenaId {
    pub fn new() -> Self {
        #[cfg(debug_assertions)]
        static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        Self(
            #[cfg(debug_assertions)]
            NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed),
        )
    }
}

/// An entity that belongs to one arena.
pub(crate) trait Handle: Entity + std::fmt::Debug {
    fn new(arena: ArenaId, index: usize) -> Self;

    fn arena(self) -> ArenaId;

    /// The handle that was made `distance` later.
    #[inline]
    fn plus(self, distance: usize) -> Self {
        Self::new(self.arena(), self.index() + distance)
    }
}

/// Declares a [`Handle`].
macro_rules! handle {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(std::num::NonZeroU32, table::ArenaId);

        $crate::entity::numbered!($name);

        impl Handle for $name {
            #[inline]
            fn new(arena: table::ArenaId, index: usize) -> Self {
                Self($crate::entity::number(index), arena)
            }

            #[inline]
            fn arena(self) -> table::ArenaId {
                self.1
            }
        }
    };
}
pub(super) use handle;

/// One `V` for each handle of an arena. Indexing checks that the handle is that arena's.
pub(crate) struct Table<K, V> {
    pub entries: Vec<V>,
    arena: ArenaId,
    key: std::marker::PhantomData<K>,
}

impl<K: Handle, V> Table<K, V> {
    pub fn new(arena: ArenaId) -> Self {
        Self { entries: Vec::new(), arena, key: std::marker::PhantomData }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The handle that the next entry gets.
    #[inline]
    pub fn next_key(&self) -> K {
        K::new(self.arena, self.len())
    }

    #[inline]
    pub fn keys(
        &self,
        indices: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = K> + ExactSizeIterator + Clone + use<K, V> {
        let arena = self.arena;
        indices.map(move |index| K::new(arena, index))
    }

    #[inline]
    pub fn push(&mut self, entry: V) -> K {
        let key = self.next_key();
        self.entries.push(entry);
        key
    }

    /// What the handles of a table become when it is appended to this one now.
    pub fn appended(&self) -> impl Fn(K) -> K + Copy + use<K, V> {
        let first = self.next_key();
        move |old| first.plus(old.index())
    }
}

impl<K: Handle, V> Index<K> for Table<K, V> {
    type Output = V;

    #[inline]
    #[track_caller]
    fn index(&self, key: K) -> &V {
        match self.entries.get(key.index()) {
            Some(entry) if key.arena() == self.arena => entry,
            _ => misused(key, "belongs to another `Ir`"),
        }
    }
}

impl<K: Handle, V> IndexMut<K> for Table<K, V> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, key: K) -> &mut V {
        match self.entries.get_mut(key.index()) {
            Some(entry) if key.arena() == self.arena => entry,
            _ => misused(key, "belongs to another `Ir`"),
        }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
pub(super) fn misused(handle: impl Handle, problem: &str) -> ! {
    panic!("{handle:?} {problem}")
}
