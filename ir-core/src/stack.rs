//! The limit on nesting, which is the only thing that Purlin recurses on, and the stack to go with it.

use std::cell::Cell;

/// The deepest nesting of regions, types, attributes and expressions, counted together, that the parser accepts.
pub const MAX_NESTING: usize = 1024;

/// Levels of recursion that any thread's own stack has room for, even in a debug build.
const SHALLOW: usize = 24;
/// Only the pages that are touched cost memory.
const LARGE_STACK_BYTES: usize = 256 << 20;

thread_local! {
    /// Levels of [`with_stack`] on this thread; `None` on a large stack.
    static DEPTH: Cell<Option<usize>> = const { Cell::new(Some(0)) };
}

/// Runs one level of a recursion on nesting. A deep recursion moves to a large stack; a shallow one pays nothing.
#[inline]
pub fn with_stack<T: Send>(run: impl FnOnce() -> T + Send) -> T {
    let depth = DEPTH.get();
    if depth == Some(SHALLOW) {
        return on_large_stack(run);
    }
    DEPTH.set(depth.map(|depth| depth + 1));
    let result = run();
    DEPTH.set(depth);
    result
}

/// Runs code that may recurse freely up to [`MAX_NESTING`]. Unless the caller is on a large stack, this starts a thread.
pub fn on_large_stack<T: Send>(run: impl FnOnce() -> T + Send) -> T {
    let (mut run, mut result) = (Some(run), None);
    switch_stack(&mut || result = run.take().map(|run| run()));
    result.expect("the closure ran")
}

fn switch_stack(run: &mut (dyn FnMut() + Send)) {
    if DEPTH.get().is_none() {
        return run();
    }
    let tracer = tracing::dispatcher::get_default(Clone::clone);
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(LARGE_STACK_BYTES).spawn_scoped(scope, || {
            DEPTH.set(None);
            tracing::dispatcher::with_default(&tracer, run);
        });
        thread.expect("cannot start a thread").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    });
}
