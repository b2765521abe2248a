//! Sharing the ops of a large module among threads. Results come back in order, so no output depends on their number.

use crate::{Block, Context, Ir, Op, Traits};

/// Below this many ops in the arena, starting threads costs more than it saves.
const FEWEST_OPS: usize = 20_000;

/// The ops of a top-level block in runs of neighbours, if it pays to work on those at the same time.
pub(crate) fn shares(ir: &Ir, block: Block) -> Option<Vec<Vec<Op>>> {
    let is_module = |op: Op| op.parent_op(ir).is_none() && op.has(ir, Traits::SYMBOL_TABLE);
    let is_top_level = || block.parent_op(ir).is_some_and(is_module);
    if !cfg!(feature = "threads") || !ir.use_threads || ir.is_part || ir.ops.len() < FEWEST_OPS || !is_top_level() {
        return None;
    }
    let ops: Vec<Op> = block.ops(ir).collect();
    let has_several_bodies = ops.iter().filter(|op| !op.regions(ir).is_empty()).nth(1).is_some();
    (has_several_bodies && can_start_threads())
        .then(|| ops.chunks(ops.len().div_ceil(64)).map(<[Op]>::to_vec).collect())
}

/// Starts the global pool, unless the program has. That fails where the number of processes is limited.
fn can_start_threads() -> bool {
    #[cfg(feature = "threads")]
    {
        static STARTED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            // Only a failure of the system has a source; a pool that exists already does not.
            let outcome = rayon::ThreadPoolBuilder::new().build_global();
            outcome.err().is_none_or(|error| std::error::Error::source(&error).is_none())
        });
        (rayon::current_thread_index().is_some() || *STARTED) && rayon::current_num_threads() > 1
    }
    #[cfg(not(feature = "threads"))]
    false
}

/// Whether work on several items may use several threads.
pub(crate) fn are_available(ctx: &Context) -> bool {
    ctx.use_threads && can_start_threads()
}

/// What `work` gives for each item, unless it fails for one. Items that have not been started by then are dropped.
pub(crate) fn try_map<I: Send, T: Send>(
    ctx: &Context,
    items: Vec<I>,
    work: impl Fn(I) -> Option<T> + Sync + Send,
) -> Option<Vec<T>> {
    if items.len() > 1 && are_available(ctx) {
        #[cfg(feature = "threads")]
        {
            use rayon::prelude::*;
            return items.into_par_iter().with_max_len(1).map(work).collect();
        }
    }
    items.into_iter().map(work).collect()
}

/// What `work` gives for each share.
pub(crate) fn map<T: Send>(ctx: &Context, shares: &[Vec<Op>], work: impl Fn(&[Op]) -> T + Sync) -> Vec<T> {
    try_map(ctx, shares.iter().collect(), |ops| Some(work(ops))).unwrap_or_default()
}
