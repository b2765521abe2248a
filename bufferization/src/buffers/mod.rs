//! Transformations of programs that are on buffers already.

mod escape;
mod hoist;
mod lower;
mod order;
mod results;
mod stack;

pub use hoist::{hoist_allocations, hoist_allocations_from_loops};
#[cfg(feature = "tensor")]
pub(crate) use lower::lower_clones;
pub use lower::{expand_reallocs, lower_to_memrefs};
pub(crate) use results::{OutParams, drop_equivalent_results, results_to_out_params};
pub(crate) use stack::{StackLimits, free_early, promote_to_stack};
