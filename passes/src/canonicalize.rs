//! `--canonicalize`: the greedy driver with every dialect's canonical patterns.

use std::sync::Arc;

use crate::{GreedyOptions, PatternSet, RegionSimplification, apply_patterns};
use purlin_ir::pass::{PassDef, PassOptions, from_local_fn, per_function};
use purlin_ir::{Op, Result, Rewriter, Traits, ensure};

/// Brings everything in `root` to its canonical form.
pub fn canonicalize(rw: &mut Rewriter, root: Op) -> Result {
    apply_patterns(rw, root, &PatternSet::canonical(rw), GreedyOptions::default()).map(drop)
}

#[derive(PassOptions)]
struct CanonicalizeOptions {
    /// Visit ops in the order of the text.
    #[option(default = "true")]
    top_down: bool,
    /// disabled, normal, or aggressive to merge equal blocks too.
    #[option(default = "normal")]
    region_simplify: RegionSimplification,
    /// The most sweeps over the IR; -1 for no limit.
    #[option(default = "10")]
    max_iterations: i64,
    /// The most rewrites in one sweep; -1 for no limit.
    #[option(default = "-1")]
    max_num_rewrites: i64,
    /// Fail if the last sweep still changed something.
    test_convergence: bool,
    /// Names of patterns to leave out.
    disable_patterns: Vec<String>,
    /// Names of the only patterns to use.
    enable_patterns: Vec<String>,
}

/// `--canonicalize`.
pub static CANONICALIZE: PassDef = PassDef {
    name: "canonicalize",
    summary: "Fold, remove dead code and rewrite ops to their canonical forms",
    anchor: None,
    options: CanonicalizeOptions::DECLARED,
    build: |ctx, options| {
        let options: CanonicalizeOptions = options.read()?;
        let greedy = GreedyOptions {
            top_down: options.top_down,
            regions: options.region_simplify,
            max_sweeps: usize::try_from(options.max_iterations).ok(),
            max_rewrites: usize::try_from(options.max_num_rewrites).ok(),
            ..GreedyOptions::default()
        };
        let mut patterns = PatternSet::canonical(ctx);
        let (disabled, enabled) = (options.disable_patterns, options.enable_patterns);
        if !disabled.is_empty() || !enabled.is_empty() {
            let lists = |names: &[String], name: &str| names.iter().any(|listed| listed == name);
            Arc::make_mut(&mut patterns)
                .retain(ctx, |name| !lists(&disabled, name) && (enabled.is_empty() || lists(&enabled, name)));
        }
        let must_converge = options.test_convergence;
        // A pattern for a symbol may erase it, or look for its uses in all of the module.
        let mut symbols = ctx.op_defs().filter(|def| def.traits.contains(Traits::SYMBOL));
        let rewrites_symbols =
            symbols.any(|def| ctx.kind_of(def).is_some_and(|kind| !patterns.for_kind(kind).is_empty()));
        let run = move |rw: &mut Rewriter, op| {
            ensure!(apply_patterns(rw, op, &patterns, greedy)? || !must_converge, "canonicalization did not converge");
            Ok(())
        };
        if rewrites_symbols { from_local_fn(run) } else { per_function(run) }
    },
};
