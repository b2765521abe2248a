//! The limit on nesting, which is the only thing that Purlin recurses on, and the stack to go with it.

use std::cell::Cell;

/// The deepest nesting of regions, types, attributes and expressions, counted together, that the parser accepts.
pub const MAX_NESTING: usize = 1024;

/// Levels of recursion that any thread's own stack has room for, even in a debug build.
const SHALLOW: usize = 24;

thread_local! {
    /// Levels of [`with_stack`] on this thread; `None` on its large stack.
    static DEPTH: Cell<Option<usize>> = const { Cell::new(Some(0)) };
}

/// Puts the depth back, also when a panic unwinds.
struct RestoreDepth(Option<usize>);

impl Drop for RestoreDepth {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(self.0);
    }
}

/// Runs one level of a recursion on nesting. A deep recursion moves to a large stack; a shallow one pays nothing.
#[inline]
pub fn with_stack<T>(run: impl FnOnce() -> T) -> T {
    let depth = DEPTH.get();
    if depth == Some(SHALLOW) {
        return on_large_stack(run);
    }
    let _restore = RestoreDepth(DEPTH.replace(depth.map(|depth| depth + 1)));
    run()
}

/// Runs code that may recurse freely up to [`MAX_NESTING`], on the calling thread.
///
/// Passes run on this stack. Code that measures the thread's own stack, as the `stacker` crate does, may find it full.
pub fn on_large_stack<T>(run: impl FnOnce() -> T) -> T {
    let (mut run, mut result) = (Some(run), None);
    switch_stack(&mut || result = run.take().map(|run| run()));
    result.expect("the closure ran")
}

fn switch_stack(run: &mut dyn FnMut()) {
    let outer = RestoreDepth(DEPTH.take());
    if outer.0.is_some() { large::run_on(run) } else { run() }
}

/// With no way to switch, the caller's own stack is the large one.
#[cfg(not(feature = "large-stack"))]
mod large {
    pub fn run_on(run: &mut dyn FnMut()) {
        run();
    }
}

#[cfg(feature = "large-stack")]
mod large {
    use std::cell::Cell;

    use corosensei::stack::DefaultStack;

    /// Only the pages that are touched cost memory.
    const LARGE_STACK_BYTES: usize = 256 << 20;

    thread_local! {
        /// The thread's large stack, between uses.
        static LARGE_STACK: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    }

    pub fn run_on(run: &mut dyn FnMut()) {
        let mut stack = LARGE_STACK.take().unwrap_or_else(new_stack);
        corosensei::on_stack(&mut stack, run);
        LARGE_STACK.set(Some(stack));
    }

    /// Where address space is rationed, as by `ulimit -v`, the stack takes at most an eighth of what is left.
    fn new_stack() -> DefaultStack {
        const SMALLEST: usize = 1 << 20;
        let mut bytes = LARGE_STACK_BYTES;
        while bytes > SMALLEST && DefaultStack::new(bytes.saturating_mul(8)).is_err() {
            bytes /= 2;
        }
        DefaultStack::new(bytes).expect("cannot reserve a stack")
    }
}
