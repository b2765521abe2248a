//! Small blocks. Each thread keeps a list of free ones for each size, linked through their first word.
//!
//! A block that another thread frees joins that thread's list. The lists of a thread that ends are lost, which is no
//! leak to speak of in a tool whose threads last as long as it does.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::null_mut;

/// Sizes are multiples of this, which is also the alignment.
const STEP: usize = 16;
const LARGEST: usize = 512;
/// How much a thread takes from the medium heap at a time.
const SLAB: usize = 32 << 10;

struct Lists {
    free: [Cell<*mut u8>; LARGEST / STEP],
    /// The part of the latest slab that no block has had yet.
    fresh: Cell<(*mut u8, usize)>,
}

thread_local! {
    static LISTS: Lists = const {
        Lists { free: [const { Cell::new(null_mut()) }; LARGEST / STEP], fresh: Cell::new((null_mut(), 0)) }
    };
}

/// One of the sizes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Class(usize);

impl Class {
    #[inline]
    pub fn of(layout: Layout) -> Option<Self> {
        let last_byte = layout.size().wrapping_sub(1);
        (last_byte < LARGEST && layout.align() <= STEP).then_some(Self(last_byte / STEP))
    }

    /// A block, or null if memory has run out.
    #[inline]
    pub fn take(self) -> *mut u8 {
        LISTS.with(|lists| {
            let block = lists.free[self.0].get();
            if block.is_null() {
                return self.carve(lists);
            }
            // SAFETY: `give_back` wrote the link, and nothing else has had the block since.
            lists.free[self.0].set(unsafe { block.cast::<*mut u8>().read() });
            block
        })
    }

    #[inline(never)]
    fn carve(self, lists: &Lists) -> *mut u8 {
        let size = (self.0 + 1) * STEP;
        let (mut start, mut length) = lists.fresh.get();
        if length < size {
            // SAFETY: the size is not zero, and the alignment is a power of two.
            (start, length) = (unsafe { super::medium().malloc(SLAB, STEP) }, SLAB);
        }
        if !start.is_null() {
            lists.fresh.set((start.wrapping_add(size), length - size));
        }
        start
    }

    /// # Safety
    /// The block came from [`Class::take`] of this class, and is no longer used.
    #[inline]
    pub unsafe fn give_back(self, block: *mut u8) {
        LISTS.with(|lists| unsafe { block.cast::<*mut u8>().write(lists.free[self.0].replace(block)) });
    }
}
