//! Transformations that know interfaces and no dialect.
//!
//! Each is a plain function on a rewriter and an op, and a [`PassDef`](purlin_ir::pass::PassDef) that [`register`]
//! offers to pipelines. [`apply_patterns`] is the driver behind `--canonicalize`, and takes any patterns:
//!
//! ```
//! use purlin_ir::constraint::ANY;
//! use purlin_ir::{Context, Ir, Rewriter};
//! use purlin_passes::{GreedyOptions, PatternSet, apply_patterns, eliminate_common_subexpressions};
//!
//! purlin_ir::ops! {
//!     /// Some value.
//!     op Seed "bits.seed" () -> (result: ANY) { traits: PURE; }
//!     /// The bits that both values have.
//!     op Both "bits.both" (lhs: ANY, rhs: ANY) -> (result: ANY) { traits: PURE; }
//!     /// Keeps a value alive.
//!     op Show "bits.show" (value: ANY) {}
//! }
//!
//! /// A pattern gives `Some(())` if it changed something.
//! fn both_of_one(rw: &mut Rewriter, op: Both) -> Option<()> {
//!     let value = op.lhs(rw);
//!     (value == op.rhs(rw)).then(|| rw.replace_op(op.0, &[value]))
//! }
//!
//! let mut ctx = Context::new();
//! ctx.register_dialect("bits");
//! ctx.register_ops(OPS);
//! let mut patterns = PatternSet::default();
//! patterns.add(&ctx, both_of_one);
//!
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     r#"%a = "bits.seed"() : () -> i8
//!        %b = "bits.seed"() : () -> i8
//!        %c = "bits.both"(%a, %b) : (i8, i8) -> i8
//!        "bits.show"(%c) : (i8) -> ()"#,
//! )?;
//! let rw = &mut ir.rewriter();
//! eliminate_common_subexpressions(rw, module);
//! apply_patterns(rw, module, &patterns, GreedyOptions::default())?;
//! assert_eq!(module.region(rw, 0).ops(rw).map(|op| op.name(rw)).collect::<Vec<_>>(), ["bits.seed", "bits.show"]);
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod canonicalize;
mod casts;
mod constants;
mod cse;
mod dead_values;
mod duplicate_functions;
mod greedy;
mod growth;
mod inline;
mod jamming;
mod merge_blocks;
mod motion;
mod op_graph;
mod pattern;
mod print_analysis;
mod proven_checks;
mod reduce;
mod region_patterns;
mod regions;
mod sccp;
mod sink;
mod slots;
mod subset_hoisting;
mod symbols;
mod unrolling;

pub use canonicalize::{CANONICALIZE, canonicalize};
pub use casts::{RECONCILE_UNREALIZED_CASTS, reconcile_casts};
pub use cse::{CSE, eliminate_common_subexpressions};
pub use dead_values::{REMOVE_DEAD_VALUES, remove_dead_values};
pub use duplicate_functions::{DUPLICATE_FUNCTION_ELIMINATION, merge_duplicate_functions};
pub use greedy::{GreedyOptions, RegionSimplification, apply_patterns, apply_patterns_to, pattern_pass};
pub use growth::Growth;
pub use inline::{INLINE, can_inline, inline_call, inline_calls};
pub use jamming::Jam;
pub use motion::{LOOP_INVARIANT_CODE_MOTION, hoist_invariant_ops};
pub use op_graph::{GraphStyle, VIEW_OP_GRAPH, op_graph};
pub use pattern::{Declined, Pattern, PatternResult, PatternSet, Rewritten, function_name};
pub use print_analysis::PRINT_ANALYSIS;
pub use proven_checks::{REMOVE_PROVEN_CHECKS, explain_checks, remove_proven_checks};
pub use reduce::reduce;
pub use region_patterns::{add_region_input_patterns, erase_unused_inputs, inline_only_path, replace_by_block};
pub use regions::{erase_dead_ops, erase_unreachable_blocks};
pub use sccp::{SCCP, propagate_constants};
pub use sink::{CONTROL_FLOW_SINK, sink_into_regions};
pub use slots::{MEM2REG, SROA, promote_slots, split_aggregates};
pub use subset_hoisting::{LOOP_INVARIANT_SUBSET_HOISTING, hoist_invariant_subsets};
pub use symbols::{SYMBOL_DCE, SYMBOL_PRIVATIZE, erase_dead_symbols};
pub use unrolling::{continue_in_copy, repeat_body};

/// Registers the passes of this crate, and the fold of the builtin cast.
pub fn register(ctx: &mut purlin_ir::Context) {
    ctx.attach::<dyn purlin_interfaces::Fold, purlin_ir::builtin::UnrealizedConversionCast>(&casts::CancelCasts);
    for pass in [
        &CANONICALIZE,
        &CSE,
        &INLINE,
        &SYMBOL_DCE,
        &DUPLICATE_FUNCTION_ELIMINATION,
        &SYMBOL_PRIVATIZE,
        &LOOP_INVARIANT_CODE_MOTION,
        &LOOP_INVARIANT_SUBSET_HOISTING,
        &CONTROL_FLOW_SINK,
        &MEM2REG,
        &SROA,
        &RECONCILE_UNREALIZED_CASTS,
        &SCCP,
        &REMOVE_PROVEN_CHECKS,
        &REMOVE_DEAD_VALUES,
        &PRINT_ANALYSIS,
        &VIEW_OP_GRAPH,
    ] {
        ctx.register_pass(pass);
    }
}
