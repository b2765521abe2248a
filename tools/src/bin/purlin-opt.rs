//! Reads MLIR text, runs passes on it and prints it, with the flags of `mlir-opt`.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// By default, what a growing arena leaves behind stays resident for a second, which adds up to half to the peak.
#[expect(unsafe_code, reason = "the allocator's options have only a C interface")]
fn return_freed_memory_soon() {
    /// `mi_option_purge_delay`, in milliseconds, which the bindings do not name.
    const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;
    // SAFETY: any value of the option is valid, and no other thread runs yet.
    unsafe { libmimalloc_sys::mi_option_set(PURGE_DELAY, 1) }
}

fn main() -> std::process::ExitCode {
    return_freed_memory_soon();
    purlin_driver::main("purlin-opt", purlin_tools::context())
}
