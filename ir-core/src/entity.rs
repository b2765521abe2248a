//! 32-bit handles, and side tables indexed by them.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A small `Copy` handle that indexes a dense table.
pub trait Entity: Copy + Eq {
    /// The handle's position in its table.
    fn index(self) -> usize;
}

/// Declares a handle type whose `Option` is still 32 bits wide.
macro_rules! entity {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                assert!(index < u32::MAX as usize, concat!("more than 2^32 `", stringify!($name), "` handles"));
                Self(std::num::NonZeroU32::new(index as u32 + 1).unwrap())
            }
        }

        impl $crate::Entity for $name {
            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(f, concat!(stringify!($name), "#{}"), $crate::Entity::index(*self))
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
