//! Checks passes by running a module before them and after each.

mod baseline;
mod compare;
mod large;
mod trial;

use std::collections::BTreeMap;

use baseline::{Baseline, THROUGH_CALLERS, budget};
pub use large::{LargeChecker, Recording, Verdict, register_large_checker};
use purlin_interfaces::{CallGraph, Function};
use purlin_ir::pass::Observer;
use purlin_ir::{Ir, Limit, Name, Op, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Machine;

/// How much a [`Checker`] runs, and what it holds passes to.
#[derive(Clone, Debug)]
pub struct CheckOptions {
    /// Chooses the inputs.
    pub seed: u64,
    /// The steps for all runs of the original module together. The default takes a few tenths of a second. A
    /// [`LargeChecker`] gets as many again.
    pub steps: u64,
    /// After one of these passes, nothing may leak, and each result must be a buffer of its own.
    pub freeing_passes: &'static [&'static str],
    /// After one of these passes, a public function may write only to tensor arguments that are marked writable.
    pub protecting_passes: &'static [&'static str],
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            seed: 0,
            steps: 3_000_000,
            freeing_passes: &[
                "tensors-to-buffers",
                "buffer-deallocation-pipeline",
                "ownership-based-buffer-deallocation",
            ],
            protecting_passes: &["tensors-to-buffers"],
        }
    }
}

/// An [`Observer`] of a pipeline that fails it at the first pass that changes what a function does.
///
/// Each function runs on a few seeded inputs. Inputs on which the original is undefined are skipped, and where it
/// gives undefined data anything goes. Results, output, unknown calls and ops, and the final contents of memref
/// arguments and globals are compared; floats may differ by a relative 1e-5. A private function that has callers
/// is checked through them, since passes may specialise it to them.
pub struct Checker {
    options: CheckOptions,
    /// By the names of the function and of the symbol tables around it. `None` before the first pass.
    baselines: Option<FxHashMap<Vec<Name>, Baseline>>,
    revision: u64,
}

/// What each function may take, however many share the budget.
const FEWEST_STEPS: u64 = 1000;

/// The functions that the check by running compiles to native code. Past it, the rest are over the budget.
const LARGE_FUNCTIONS: Limit = Limit::new("natively-checked-functions", 16);

fn path(ir: &Ir, function: Op) -> Vec<Name> {
    function.ancestors(ir).filter_map(|op| op.symbol_name(ir)).collect()
}

/// A function, and all that it may call.
fn called_by(ir: &Ir, calls: &CallGraph, function: Op) -> FxHashSet<Op> {
    let (mut reached, mut pending) = (FxHashSet::default(), vec![function]);
    while let Some(function) = pending.pop() {
        if reached.insert(function) {
            pending.extend(function.walk(ir).filter_map(|op| calls.callee(op)).map(|callee| callee.op()));
        }
    }
    reached
}

impl Checker {
    /// A checker that has seen no module yet.
    pub fn new(options: CheckOptions) -> Self {
        Self { options, baselines: None, revision: 0 }
    }

    /// How many functions were checked, and how many were not for each reason.
    pub fn tally(&self) -> (usize, BTreeMap<&'static str, usize>) {
        let (mut checked, mut skipped) = (0, BTreeMap::new());
        let all = || self.baselines.iter().flatten();
        let run = all().filter(|(_, baseline)| baseline.skipped.is_none());
        let reached: FxHashSet<_> = run.flat_map(|(_, baseline)| &baseline.reached).collect();
        for (path, baseline) in all() {
            match baseline.skipped {
                None => checked += 1,
                Some(reason) if THROUGH_CALLERS.contains(&reason) && !reached.contains(path) => {
                    *skipped.entry("that no checked function runs").or_default() += 1;
                }
                Some(reason) => *skipped.entry(reason).or_default() += 1,
            }
        }
        (checked, skipped)
    }

    /// [`Checker::tally`] as one line.
    pub fn summary(&self) -> String {
        let (checked, skipped) = self.tally();
        let native = self.baselines.iter().flatten().filter(|(_, baseline)| baseline.is_checked_natively()).count();
        let native = (native > 0).then_some((&"checked natively", &native));
        let reasons: Vec<String> =
            native.into_iter().chain(&skipped).map(|(reason, count)| format!("{count} {reason}")).collect();
        match (&self.baselines, checked + skipped.values().sum::<usize>()) {
            (None, _) => "no pass ran, so nothing was checked".to_owned(),
            (_, all) if reasons.is_empty() => format!("checked {checked} of {all} functions by running"),
            (_, all) => format!("checked {checked} of {all} functions by running; {}", reasons.join(", ")),
        }
    }

    fn record(&self, ir: &Ir, root: Op) -> FxHashMap<Vec<Name>, Baseline> {
        let calls = ir.analysis::<CallGraph>(root);
        let nodes: Vec<_> = calls.nodes().filter(|node| node.function.body(ir).is_some()).collect();
        let (mut machine, mut left) = (Machine::new(ir, root, budget(0)), self.options.steps);
        let baselines = nodes.iter().enumerate().map(|(done, node)| {
            let share = (left / (nodes.len() - done) as u64).max(FEWEST_STEPS);
            let (baseline, spent) = Baseline::record(&mut machine, node, self.options.seed, share);
            left = left.saturating_sub(spent);
            (path(ir, node.function.op()), baseline)
        });
        let mut baselines: Vec<_> = baselines.collect();
        let mut large: Vec<_> =
            nodes.iter().zip(&mut baselines).filter(|(_, (_, baseline))| baseline.is_large).collect();
        if let Some(checker) = large::large_checker(ir) {
            if !LARGE_FUNCTIONS.allows(large.len()) {
                large.truncate(LARGE_FUNCTIONS.get());
            }
            let share = self.options.steps / large.len().max(1) as u64;
            for (node, (_, baseline)) in large {
                baseline.adopt(checker.record(ir, node.function, self.options.seed, share));
                baseline.reached =
                    called_by(ir, &calls, node.function.op()).into_iter().map(|it| path(ir, it)).collect();
            }
        }
        baselines.into_iter().collect()
    }
}

impl Observer for Checker {
    fn before_pass(&mut self, ir: &mut Ir, _: &'static str, op: Op) -> Result {
        if self.baselines.is_none() {
            let root = op.ancestors(ir).last().unwrap_or(op);
            self.baselines = Some(purlin_ir::on_large_stack(|| self.record(ir, root)));
        }
        self.revision = ir.revision();
        Ok(())
    }

    fn after_pass(&mut self, ir: &mut Ir, pass: &'static str, op: Op) -> Result {
        let (ir, options) = (&*ir, &self.options);
        let Some(baselines) = self.baselines.as_mut() else { return Ok(()) };
        let (frees, protects) = (options.freeing_passes.contains(&pass), options.protecting_passes.contains(&pass));
        if ir.revision() == self.revision && !frees {
            return Ok(());
        }
        let mut machine = Machine::new(ir, op, budget(0));
        for function in op.walk(ir).filter_map(|op| Function::of(ir, op)) {
            if let Some(baseline) = baselines.get_mut(&path(ir, function.op())) {
                baseline.rules.frees |= frees;
                baseline.rules.protects_arguments |= protects;
                baseline.check(&mut machine, function, options.seed, pass)?;
            }
        }
        Ok(())
    }
}
