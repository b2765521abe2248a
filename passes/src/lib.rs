//! Transformations that know interfaces and no dialect.

mod canonicalize;
mod constants;
mod cse;
mod greedy;
mod inline;
mod merge_blocks;
mod motion;
mod regions;
mod subset_hoisting;
mod symbols;

pub use canonicalize::{CANONICALIZE, canonicalize};
pub use cse::{CSE, eliminate_common_subexpressions};
pub use greedy::{GreedyOptions, RegionSimplification, apply_patterns, apply_patterns_to};
pub use inline::{INLINE, can_inline, inline_call};
pub use motion::{CONTROL_FLOW_SINK, LOOP_INVARIANT_CODE_MOTION, hoist_invariant_ops, sink_into_regions};
pub use subset_hoisting::{LOOP_INVARIANT_SUBSET_HOISTING, hoist_invariant_subsets};
pub use symbols::{SYMBOL_DCE, SYMBOL_PRIVATIZE, erase_dead_symbols};
pub use regions::{erase_dead_ops, erase_unreachable_blocks};

/// Registers the passes of this crate.
pub fn register(ctx: &mut purlin_ir::Context) {
    for pass in [&CANONICALIZE, &CSE, &INLINE, &SYMBOL_DCE, &SYMBOL_PRIVATIZE, &LOOP_INVARIANT_CODE_MOTION, &LOOP_INVARIANT_SUBSET_HOISTING, &CONTROL_FLOW_SINK] {
        ctx.register_pass(pass);
    }
}
