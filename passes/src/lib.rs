//! Transformations that know interfaces and no dialect.

mod canonicalize;
mod casts;
mod constants;
mod cse;
mod dead_values;
mod greedy;
mod inline;
mod merge_blocks;
mod motion;
mod op_graph;
mod print_analysis;
mod regions;
mod sccp;
mod subset_hoisting;
mod symbols;

pub use canonicalize::{CANONICALIZE, canonicalize};
pub use cse::{CSE, eliminate_common_subexpressions};
pub use dead_values::{REMOVE_DEAD_VALUES, remove_dead_values};
pub use greedy::{GreedyOptions, RegionSimplification, apply_patterns, apply_patterns_to};
pub use inline::{INLINE, can_inline, inline_call};
pub use motion::{CONTROL_FLOW_SINK, LOOP_INVARIANT_CODE_MOTION, hoist_invariant_ops, sink_into_regions};
pub use op_graph::{GraphStyle, VIEW_OP_GRAPH, op_graph};
pub use print_analysis::PRINT_ANALYSIS;
pub use regions::{erase_dead_ops, erase_unreachable_blocks};
pub use sccp::{SCCP, propagate_constants};
pub use subset_hoisting::{LOOP_INVARIANT_SUBSET_HOISTING, hoist_invariant_subsets};
pub use symbols::{SYMBOL_DCE, SYMBOL_PRIVATIZE, erase_dead_symbols};

/// Registers the passes of this crate, and the fold of the builtin cast.
pub fn register(ctx: &mut purlin_ir::Context) {
    ctx.attach::<dyn purlin_interfaces::Fold, purlin_ir::builtin::UnrealizedConversionCast>(&casts::CancelCasts);
    for pass in [
        &CANONICALIZE,
        &CSE,
        &INLINE,
        &SYMBOL_DCE,
        &SYMBOL_PRIVATIZE,
        &LOOP_INVARIANT_CODE_MOTION,
        &LOOP_INVARIANT_SUBSET_HOISTING,
        &CONTROL_FLOW_SINK,
        &SCCP,
        &REMOVE_DEAD_VALUES,
        &PRINT_ANALYSIS,
        &VIEW_OP_GRAPH,
    ] {
        ctx.register_pass(pass);
    }
}
