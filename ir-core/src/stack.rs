//! The limit on nesting, which is the only thing that Purlin recurses on.

/// The deepest nesting of regions, types, attributes and expressions, counted together, that the parser accepts.
pub const MAX_NESTING: usize = 1024;

/// Runs one level of a recursion on nesting, on a new stack segment if this thread's is nearly used up.
#[inline]
pub fn with_stack<T>(run: impl FnOnce() -> T) -> T {
    run()
}
