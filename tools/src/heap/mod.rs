//! The tools' allocator on Linux, which puts memory on huge pages and gives large blocks back when they are freed.
//!
//! Faulting memory in 4 KB at a time would take a fifth of a run, and no setting of the C library's allocator that a
//! program can make by itself avoids that. A block's size, which Rust gives with each call, says where it comes from:
//!
//! | Size | From | Why |
//! |---|---|---|
//! | Small | The thread's own lists of free blocks | These are most calls, and take no lock |
//! | Medium | `dlmalloc`, on huge pages | It joins free neighbours |
//! | Large | A mapping of its own | A table then grows with no copy, and leaves no hole |

#![expect(unsafe_code, reason = "an allocator cannot be written safely")]

mod pages;
mod small;

use std::alloc::{GlobalAlloc, Layout};
use std::sync::{Mutex, MutexGuard, PoisonError};

use dlmalloc::Dlmalloc;
use pages::HugePages;

static MEDIUM: Mutex<Dlmalloc<HugePages>> = Mutex::new(Dlmalloc::new_with_allocator(HugePages));

fn medium() -> MutexGuard<'static, Dlmalloc<HugePages>> {
    MEDIUM.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The `#[global_allocator]` of a tool.
pub struct Heap {
    smallest_large: usize,
}

#[derive(PartialEq, Eq)]
enum Class {
    Small(small::Class),
    Medium,
    Large,
}

impl Heap {
    /// For a compiler, whose large blocks are tables that grow.
    pub const FOR_COMPILING: Self = Self { smallest_large: pages::HUGE_PAGE };
    /// For running programs, which free large buffers and ask for them again at once.
    pub const FOR_RUNNING: Self = Self { smallest_large: 256 << 20 };

    #[inline]
    fn class(&self, layout: Layout) -> Class {
        match small::Class::of(layout) {
            Some(class) => Class::Small(class),
            None if layout.size() >= self.smallest_large && layout.align() <= pages::PAGE => Class::Large,
            None => Class::Medium,
        }
    }
}

// SAFETY: a block is freed with the layout that it was allocated with, so it goes back to where it came from, and each
// of the three sources gives blocks that fit the layout and overlap no other.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match self.class(layout) {
            Class::Small(class) => class.take(),
            Class::Medium => unsafe { medium().malloc(layout.size(), layout.align()) },
            Class::Large => pages::map(layout.size()),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.class(layout) {
            Class::Small(class) => unsafe { class.give_back(block) },
            Class::Medium => unsafe { medium().free(block, layout.size(), layout.align()) },
            Class::Large => unsafe { pages::unmap(block, layout.size()) },
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() && self.class(layout) != Class::Large {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        let new = unsafe { Layout::from_size_align_unchecked(size, old.align()) };
        match (self.class(old), self.class(new)) {
            (Class::Small(from), Class::Small(to)) if from == to => block,
            (Class::Medium, Class::Medium) => unsafe { medium().realloc(block, old.size(), old.align(), size) },
            (Class::Large, Class::Large) => unsafe { pages::remap(block, old.size(), size) },
            _ => unsafe {
                let moved = self.alloc(new);
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, old.size().min(size));
                    self.dealloc(block, old);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Grows blocks through every class and shrinks them again, while others are alive.
    #[test]
    fn blocks_keep_their_alignment_and_contents() {
        let heap = Heap::FOR_COMPILING;
        let sizes = [1, 16, 17, 500, 513, 70_000, 2 << 20, 9 << 20, 3 << 20, 4000, 24];
        let layout = |size, align| Layout::from_size_align(size, align).unwrap();
        let mut blocks =
            [1, 8, 16, 64, 4096, 8192].map(|align| (unsafe { heap.alloc_zeroed(layout(1, align)) }, align));
        for (step, pair) in (0..).zip(sizes.windows(2)) {
            for (block, align) in &mut blocks {
                let mark = if step == 0 { 0 } else { step + align.ilog2() as u8 };
                *block = unsafe { heap.realloc(*block, layout(pair[0], *align), pair[1]) };
                assert!(block.addr().is_multiple_of(*align));
                let kept = unsafe { std::slice::from_raw_parts(*block, pair[0].min(pair[1])) };
                assert!(kept.iter().all(|byte| *byte == mark));
                unsafe { block.write_bytes(step + 1 + align.ilog2() as u8, pair[1]) };
            }
        }
        blocks.into_iter().for_each(|(block, align)| unsafe { heap.dealloc(block, layout(24, align)) });
    }
}
