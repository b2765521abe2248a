//! An append-only set that hands out dense indices through `&self`.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

/// Reading an item takes no lock. The table keeps each hash, so growing it never reads a large constant again.
pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    table: Mutex<HashTable<(u64, u32)>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        // The stock dialects and a small module fit without growing.
        const USUAL_COUNT: usize = 800;
        Self { items: boxcar::Vec::new(), table: Mutex::new(HashTable::with_capacity(USUAL_COUNT)) }
    }
}

impl<T> Interner<T> {
    /// The index of the item equal to `key`, which `own` stores if it is new.
    pub fn intern<K: Borrow<Q>, Q: Hash + Eq + ?Sized>(&self, key: K, own: impl FnOnce(K) -> T) -> usize
    where
        T: Borrow<Q>,
    {
        let hash = FxBuildHasher.hash_one(key.borrow());
        let mut table = self.table.lock().unwrap_or_else(PoisonError::into_inner);
        let matches = |&(other, index): &(u64, u32)| other == hash && self.get(index as usize).borrow() == key.borrow();
        match table.entry(hash, matches, |&(hash, _)| hash) {
            Entry::Occupied(entry) => entry.get().1 as usize,
            Entry::Vacant(entry) => {
                let index = self.items.push(own(key));
                entry.insert((hash, index as u32));
                index
            }
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &T {
        self.items.get(index).expect("this type, attribute or name belongs to another context")
    }
}
