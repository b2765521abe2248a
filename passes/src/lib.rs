//! Transformations that know interfaces and no dialect.

mod canonicalize;
mod constants;
mod cse;
mod greedy;
mod regions;

pub use canonicalize::{CANONICALIZE, canonicalize};
pub use cse::{CSE, eliminate_common_subexpressions};
pub use greedy::{GreedyOptions, RegionSimplification, apply_patterns, apply_patterns_to};
pub use regions::{erase_dead_ops, erase_unreachable_blocks};

/// Registers the passes of this crate.
pub fn register(ctx: &mut purlin_ir::Context) {
    for pass in [&CANONICALIZE, &CSE] {
        ctx.register_pass(pass);
    }
}
