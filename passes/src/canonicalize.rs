//! `--canonicalize`: the greedy driver with every dialect's canonical patterns.

use std::sync::Arc;

use purlin_interfaces::PatternSet;
use purlin_ir::pass::{PassDef, PassOption, from_local_fn};
use purlin_ir::{Op, Result, Rewriter, ensure};

use crate::{GreedyOptions, RegionSimplification, apply_patterns};

/// Brings everything in `root` to its canonical form.
pub fn canonicalize(rw: &mut Rewriter, root: Op) -> Result {
    apply_patterns(rw, root, &PatternSet::canonical(rw), GreedyOptions::default()).map(drop)
}

/// `--canonicalize`.
pub static CANONICALIZE: PassDef = PassDef {
    name: "canonicalize",
    summary: "Fold, remove dead code and rewrite ops to their canonical forms",
    anchor: None,
    options: &[
        PassOption::new("top-down", "true", "Visit ops in the order of the text"),
        PassOption::new("region-simplify", "normal", "disabled, normal, or aggressive to merge equal blocks too"),
        PassOption::new("max-iterations", "10", "The most sweeps over the IR; -1 for no limit"),
        PassOption::new("max-num-rewrites", "-1", "The most rewrites in one sweep; -1 for no limit"),
        PassOption::new("test-convergence", "false", "Fail if the last sweep still changed something"),
        PassOption::new("disable-patterns", "", "Names of patterns to leave out"),
        PassOption::new("enable-patterns", "", "Names of the only patterns to use"),
    ],
    build: |ctx, options| {
        use RegionSimplification::*;
        let limit = |name| options.number::<i64>(name).map(|limit| usize::try_from(limit).ok());
        let greedy = GreedyOptions {
            top_down: options.flag("top-down")?,
            regions: options
                .choice("region-simplify", &[("disabled", Disabled), ("normal", Normal), ("aggressive", Aggressive)])?,
            max_sweeps: limit("max-iterations")?,
            max_rewrites: limit("max-num-rewrites")?,
            ..GreedyOptions::default()
        };
        let mut patterns = PatternSet::canonical(ctx);
        let (disabled, enabled) =
            (options.list::<String>("disable-patterns")?, options.list::<String>("enable-patterns")?);
        if !disabled.is_empty() || !enabled.is_empty() {
            let lists = |names: &[String], name: &str| names.iter().any(|listed| listed == name);
            Arc::make_mut(&mut patterns)
                .retain(ctx, |name| !lists(&disabled, name) && (enabled.is_empty() || lists(&enabled, name)));
        }
        let must_converge = options.flag("test-convergence")?;
        from_local_fn(move |rw, op| {
            ensure!(apply_patterns(rw, op, &patterns, greedy)? || !must_converge, "canonicalization did not converge");
            Ok(())
        })
    },
};
