//! 32-bit handles, and tables and sets of them.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

/// A small `Copy` handle that indexes a dense table.
pub trait Entity: Copy + Eq {
    /// The handle's position in its table.
    fn index(self) -> usize;
}

/// Numbers start at 1, so that an `Option` of a handle is no wider.
#[inline]
pub(crate) const fn number(index: usize) -> NonZeroU32 {
    assert!(index < u32::MAX as usize, "more than 2^32 handles of one kind");
    NonZeroU32::new(index as u32 + 1).unwrap()
}

/// Makes an [`Entity`] of a struct whose first field is its [`number`].
macro_rules! numbered {
    ($name:ident) => {
        impl $crate::Entity for $name {
            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::hash::Hash for $name {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                self.0.hash(hasher);
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(f, concat!(stringify!($name), "#{}"), $crate::Entity::index(*self))
            }
        }
    };
}
pub(crate) use numbered;

/// Declares the handle of something that a context keeps.
macro_rules! entity {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(std::num::NonZeroU32);

        $crate::entity::numbered!($name);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                Self($crate::entity::number(index))
            }
        }
    };
}
pub(crate) use entity;

/// A vector indexed by handle, in which every key starts at `V::default()`.
///
/// It grows to the largest key written, so make one per module and not one per function.
#[derive(Clone, Debug)]
pub struct SideTable<K, V> {
    entries: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K, V: Default> Default for SideTable<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), default: V::default(), key: PhantomData }
    }
}

impl<K: Entity, V> Index<K> for SideTable<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        self.entries.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: Entity, V: Default> IndexMut<K> for SideTable<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.entries.len() {
            self.entries.resize_with(key.index() + 1, V::default);
        }
        &mut self.entries[key.index()]
    }
}

/// A set of handles, with a bit for each. Its size follows what it holds, so one per function is fine.
#[derive(Clone, Debug)]
pub struct EntitySet<K> {
    /// The run of 64 handles that was changed last, and its bits. The next handle is usually a neighbour.
    latest: (u32, u64),
    /// The bits of each other run that has a member.
    others: FxHashMap<u32, u64>,
    key: PhantomData<K>,
}

impl<K> Default for EntitySet<K> {
    fn default() -> Self {
        Self { latest: (0, 0), others: FxHashMap::default(), key: PhantomData }
    }
}

impl<K: Entity> EntitySet<K> {
    #[inline]
    fn locate(key: K) -> (u32, u64) {
        ((key.index() / 64) as u32, 1 << (key.index() % 64))
    }

    #[inline]
    fn bits_mut(&mut self, run: u32) -> &mut u64 {
        if self.latest.0 != run {
            self.turn_to(run);
        }
        &mut self.latest.1
    }

    fn turn_to(&mut self, run: u32) {
        let (old, bits) = std::mem::replace(&mut self.latest, (run, self.others.remove(&run).unwrap_or(0)));
        if bits != 0 {
            self.others.insert(old, bits);
        }
    }

    /// Whether the handle is a member.
    #[inline]
    pub fn contains(&self, key: K) -> bool {
        let (run, bit) = Self::locate(key);
        let bits = if self.latest.0 == run { Some(&self.latest.1) } else { self.others.get(&run) };
        bits.is_some_and(|bits| bits & bit != 0)
    }

    /// Adds a handle, and returns whether it is new.
    #[inline]
    pub fn insert(&mut self, key: K) -> bool {
        let (run, bit) = Self::locate(key);
        let bits = self.bits_mut(run);
        std::mem::replace(bits, *bits | bit) & bit == 0
    }

    /// Takes a handle out, if it is a member.
    #[inline]
    pub fn remove(&mut self, key: K) {
        let (run, bit) = Self::locate(key);
        *self.bits_mut(run) &= !bit;
    }
}

impl<K: Entity> FromIterator<K> for EntitySet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut set = Self::default();
        keys.into_iter().for_each(|key| _ = set.insert(key));
        set
    }
}
