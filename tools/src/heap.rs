//! Puts the heap on huge pages. Faulting it in 4 KB at a time would take a fifth of a run.

/// Call it first thing, before any thread starts. It does nothing except on Linux with glibc.
pub fn use_huge_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    advise_glibc();
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the allocator's settings have only a C interface")]
fn advise_glibc() {
    const HUGE_PAGE: usize = 2 << 20;
    /// Only what is touched costs memory. A heap that outgrows this goes on with ordinary pages.
    const RESERVED: usize = 1536 << 20;
    /// More than the heap starts with, so that asking for it makes the heap grow.
    const PROBE: usize = 512 << 10;

    if purlin_driver::is_memory_rationed() {
        return;
    }
    // SAFETY: the settings and the advice change only where memory comes from, and the one block that is freed came
    // from `malloc`.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 * HUGE_PAGE as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, -1);
        libc::mallopt(libc::M_TOP_PAD, RESERVED as i32);
        let start = std::hint::black_box(libc::malloc(PROBE));
        libc::mallopt(libc::M_TOP_PAD, HUGE_PAGE as i32);
        if start.is_null() {
            return;
        }
        libc::free(start);
        // A huge page must be aligned and untouched, so what lies before the first such is taken and never used.
        let skipped = (start.addr() + 2 * PROBE).next_multiple_of(HUGE_PAGE) - start.addr();
        libc::madvise(start.wrapping_byte_add(skipped), RESERVED - 2 * HUGE_PAGE, libc::MADV_HUGEPAGE);
        std::hint::black_box(libc::malloc(skipped));
    }
}
