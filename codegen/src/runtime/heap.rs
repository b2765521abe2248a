//! The arena from which native code allocates.
//!
//! A freed block is kept for the next request of its class, so later layers and later calls touch no fresh memory.

use std::alloc::Layout;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

/// Blocks start on a cache line.
const LEAST_ALIGNMENT: usize = 64;

/// What a block takes in the table of live ones at most: the table is half empty, and is copied when it grows.
const ENTRY_BYTES: usize = 4 * size_of::<(usize, (Class, Block))>();

/// Bytes that are owned, and that native code may write through a pointer.
pub(crate) struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block is plain bytes with one owner.
unsafe impl Send for Block {}
// SAFETY: a shared block only gives out its address.
unsafe impl Sync for Block {}

impl Block {
    /// Zeros; `None` if the system refuses.
    pub fn new(size: usize, alignment: usize) -> Option<Self> {
        // The system has zeroed pages at no cost only at its own alignment, so the slack is taken here.
        let layout = Layout::from_size_align(size.checked_add(alignment.max(LEAST_ALIGNMENT))?, 1).ok()?;
        // SAFETY: the size is not zero.
        Some(Self { start: NonNull::new(unsafe { std::alloc::alloc_zeroed(layout) })?, layout })
    }

    /// The first address with an alignment that was asked for.
    pub fn address(&self, alignment: usize) -> *mut u8 {
        self.start.as_ptr().map_addr(|address| address.next_multiple_of(alignment.max(LEAST_ALIGNMENT)))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { std::alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

/// A size that has been rounded up, and an alignment.
type Class = (usize, usize);

/// The class of blocks that serve only once.
const SINGLE_USE: Class = (0, 0);

/// No block goes back to the system during a call, so a use after free touches only the program's own numbers.
#[derive(Default)]
pub(crate) struct Heap {
    live: FxHashMap<usize, (Class, Block)>,
    spare: FxHashMap<Class, Vec<Block>>,
    /// The allocations that end with their function, oldest first.
    scoped: Vec<usize>,
    /// The bytes that may still be taken from the system, if there is a limit.
    pub bytes_left: Option<usize>,
}

impl Heap {
    /// Null if there is no memory.
    pub fn allocate(&mut self, size: usize, alignment: usize) -> *mut u8 {
        // Four classes to each power of two waste a fifth at most.
        let step = (size / 8).next_power_of_two().max(LEAST_ALIGNMENT);
        let class = (size.checked_next_multiple_of(step).unwrap_or(size), alignment.max(LEAST_ALIGNMENT));
        let block = self.spare.get_mut(&class).and_then(Vec::pop).or_else(|| self.new_block(class.0, class.1));
        self.lend(block, class, alignment)
    }

    /// Zeros that no other memref has pointed to, or will. Descriptors are kept in such blocks, so that a use after free
    /// cannot forge one.
    pub fn allocate_fresh(&mut self, size: usize, alignment: usize) -> *mut u8 {
        let block = self.new_block(size, alignment);
        self.lend(block, SINGLE_USE, alignment)
    }

    fn new_block(&mut self, size: usize, alignment: usize) -> Option<Block> {
        if let Some(left) = &mut self.bytes_left {
            *left =
                left.checked_sub(size.saturating_add(alignment.max(LEAST_ALIGNMENT)).saturating_add(ENTRY_BYTES))?;
        }
        Block::new(size, alignment)
    }

    fn lend(&mut self, block: Option<Block>, class: Class, alignment: usize) -> *mut u8 {
        // Of a program that leaks small blocks, the table may be what no longer fits.
        let Some(block) = block.filter(|_| self.live.try_reserve(1).is_ok()) else { return std::ptr::null_mut() };
        let address = block.address(alignment);
        self.live.insert(address.addr(), (class, block));
        address
    }

    /// Returns whether the address was that of a live block.
    pub fn free(&mut self, address: usize) -> bool {
        self.live.remove(&address).map(|(class, block)| self.spare.entry(class).or_default().push(block)).is_some()
    }

    pub fn free_with_frame(&mut self, address: usize) {
        self.scoped.push(address);
    }

    pub fn open_frame(&self) -> usize {
        self.scoped.len()
    }

    pub fn close_frame(&mut self, frame: usize) {
        for address in self.scoped.split_off(frame) {
            self.free(address);
        }
    }

    /// Frees all blocks, as at the end of a call.
    pub fn reset(&mut self) {
        self.scoped.clear();
        for (_, (class, block)) in self.live.drain() {
            self.spare.entry(class).or_default().push(block);
        }
        self.spare.remove(&SINGLE_USE);
    }
}
