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
    /// The bits of each run of 64 handles that has had a member.
    words: FxHashMap<u32, u64>,
    key: PhantomData<K>,
}

impl<K> Default for EntitySet<K> {
    fn default() -> Self {
        Self { words: FxHashMap::default(), key: PhantomData }
    }
}

impl<K: Entity> EntitySet<K> {
    #[inline]
    fn locate(key: K) -> (u32, u64) {
        ((key.index() / 64) as u32, 1 << (key.index() % 64))
    }

    /// Whether the handle is a member.
    #[inline]
    pub fn contains(&self, key: K) -> bool {
        let (word, bit) = Self::locate(key);
        self.words.get(&word).is_some_and(|bits| bits & bit != 0)
    }

    /// Adds a handle, and returns whether it is new.
    #[inline]
    pub fn insert(&mut self, key: K) -> bool {
        let (word, bit) = Self::locate(key);
        let bits = self.words.entry(word).or_default();
        std::mem::replace(bits, *bits | bit) & bit == 0
    }

    /// Takes a handle out, if it is a member.
    #[inline]
    pub fn remove(&mut self, key: K) {
        let (word, bit) = Self::locate(key);
        self.words.get_mut(&word).into_iter().for_each(|bits| *bits &= !bit);
    }
}

impl<K: Entity> FromIterator<K> for EntitySet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut set = Self::default();
        keys.into_iter().for_each(|key| _ = set.insert(key));
        set
    }
}
