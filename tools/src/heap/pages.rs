//! Memory from the kernel, with the advice to put it on huge pages.

use std::ptr::null_mut;

pub const PAGE: usize = 4 << 10;
pub const HUGE_PAGE: usize = 2 << 20;

/// Linux aligns a mapping for huge pages if its length is a multiple of one.
fn length(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

fn or_null(start: *mut libc::c_void) -> *mut u8 {
    if start == libc::MAP_FAILED { null_mut() } else { start.cast() }
}

/// So many zeroed bytes, or null.
pub fn map(size: usize) -> *mut u8 {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the mapping is new, and the advice changes nothing that the program can see.
    unsafe {
        let start = or_null(libc::mmap(null_mut(), length(size), access, kind, -1, 0));
        if !start.is_null() {
            libc::madvise(start.cast(), length(size), libc::MADV_HUGEPAGE);
        }
        start
    }
}

/// # Safety
/// `start` is a mapping of `old` bytes from this module. Unless the result is null, it must not be used again.
pub unsafe fn remap(start: *mut u8, old: usize, new: usize) -> *mut u8 {
    or_null(unsafe { libc::mremap(start.cast(), length(old), length(new), libc::MREMAP_MAYMOVE) })
}

/// # Safety
/// `start` is a mapping of `size` bytes from this module, and is no longer used.
pub unsafe fn unmap(start: *mut u8, size: usize) {
    unsafe { libc::munmap(start.cast(), length(size)) };
}

/// The memory of the medium heap, which keeps all that it gets.
pub struct HugePages;

// SAFETY: each call of `alloc` gives fresh zeroed memory of the length that it says, and none is ever taken back.
unsafe impl dlmalloc::Allocator for HugePages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        (map(size), length(size), 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        PAGE
    }
}
