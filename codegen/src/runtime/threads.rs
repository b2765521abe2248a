//! Sharing out the tasks of one op among the cores.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How many threads work on a large op.
pub(crate) fn count() -> usize {
    static COUNT: LazyLock<usize> = LazyLock::new(|| match std::thread::available_parallelism() {
        Ok(cores) if cores.get() > 1 => rayon::current_num_threads(),
        _ => 1,
    });
    *COUNT
}

/// Runs each task once. This thread works too, and so does not wait for the others to wake up.
pub(super) fn share_out(tasks: usize, run: impl Fn(usize) + Sync) {
    let helpers = count().min(tasks).saturating_sub(1);
    if helpers == 0 {
        return (0..tasks).for_each(run);
    }
    let next = AtomicUsize::new(0);
    let work = || {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&task| task < tasks).for_each(&run)
    };
    rayon::in_place_scope(|scope| {
        (0..helpers).for_each(|_| scope.spawn(|_| work()));
        work();
    });
}
