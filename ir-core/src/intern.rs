//! An append-only set that hands out dense indices through `&self`.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

/// Reading an item takes no lock. The table keeps each hash, so growing it never reads a large constant again.
pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    /// Threads seldom wait for each other, since the hash picks one of these.
    tables: [Shard; SHARDS],
    /// The hash and the index of the latest item that was asked for, by the hash's low bits. Most calls ask for one of
    /// these again, and take no lock.
    recent: [AtomicU64; RECENT],
}

const RECENT: usize = 256;
const SHARDS: usize = 16;

/// Each lock has its own cache line.
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u32, u32)>>);

/// The table wants both the low and the high bits of a hash to vary.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        // The stock dialects and a small module fit without growing.
        const USUAL_COUNT: usize = 800;
        Self {
            items: boxcar::Vec::new(),
            tables: std::array::from_fn(|_| Shard(Mutex::new(HashTable::with_capacity(USUAL_COUNT / SHARDS)))),
            recent: [const { AtomicU64::new(0) }; RECENT],
        }
    }
}

impl<T> Interner<T> {
    /// The index of the item equal to `key`, which `own` stores if it is new.
    pub fn intern<K: Borrow<Q>, Q: Hash + Eq + ?Sized>(&self, key: K, own: impl FnOnce(K) -> T) -> usize
    where
        T: Borrow<Q>,
    {
        let hash = FxBuildHasher.hash_one(key.borrow());
        let (shard, hash) = (&self.tables[(hash >> 32) as usize % SHARDS], hash as u32);
        let recent = &self.recent[hash as usize % RECENT];
        let latest = recent.load(Ordering::Relaxed);
        let index = latest as u32 as usize;
        if (latest >> 32) as u32 == hash && self.items.get(index).is_some_and(|item| item.borrow() == key.borrow()) {
            return index;
        }
        let mut table = shard.0.lock().unwrap_or_else(PoisonError::into_inner);
        let matches = |&(other, index): &(u32, u32)| other == hash && self.get(index as usize).borrow() == key.borrow();
        let index = match table.entry(widened(hash), matches, |&(hash, _)| widened(hash)) {
            Entry::Occupied(entry) => entry.get().1 as usize,
            Entry::Vacant(entry) => {
                let index = self.items.push(own(key));
                entry.insert((hash, index as u32));
                index
            }
        };
        recent.store(u64::from(hash) << 32 | index as u64, Ordering::Relaxed);
        index
    }

    #[inline]
    pub fn get(&self, index: usize) -> &T {
        self.items.get(index).expect("this type, attribute or name belongs to another context")
    }
}
