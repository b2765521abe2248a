//! Checks passes by running a module before them and after each.

mod compare;
mod trial;

use std::collections::BTreeMap;

use purlin_interfaces::{CallGraph, Function, Side};
use purlin_ir::pass::Observer;
use purlin_ir::{Diagnostic, Ir, Name, Op, Result, Type, Visibility};
use rustc_hash::FxHashMap;

use crate::{Budget, Machine, Stop};
use trial::{Outcome, Rules, TRIALS};

/// How much a [`Checker`] runs, and what it holds passes to.
#[derive(Clone, Debug)]
pub struct CheckOptions {
    /// Chooses the inputs.
    pub seed: u64,
    /// The steps for all runs of the original module together. The default takes a few tenths of a second.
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

/// What the original did.
struct Baseline {
    signature: [Vec<Type>; 2],
    /// Each argument's `bufferization.writable` mark.
    writable: Vec<Option<bool>>,
    outcomes: Vec<Outcome>,
    /// Why the function is not checked, if it is not.
    skipped: Option<&'static str>,
    rules: Rules,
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

const THROUGH_CALLERS: &str = "checked through its callers";

fn path(ir: &Ir, function: Function) -> Vec<Name> {
    function.op().ancestors(ir).filter_map(|op| op.symbol_name(ir)).collect()
}

impl Checker {
    /// A checker that has seen no module yet.
    pub fn new(options: CheckOptions) -> Self {
        Self { options, baselines: None, revision: 0 }
    }

    /// How many functions were checked, and how many were not for each reason.
    pub fn tally(&self) -> (usize, BTreeMap<&'static str, usize>) {
        let (mut checked, mut skipped) = (0, BTreeMap::new());
        for baseline in self.baselines.iter().flat_map(|all| all.values()) {
            *baseline.skipped.map_or(&mut checked, |reason| skipped.entry(reason).or_default()) += 1;
        }
        (checked, skipped)
    }

    /// [`Checker::tally`] as one line.
    pub fn summary(&self) -> String {
        let (checked, skipped) = self.tally();
        let reasons: Vec<String> = skipped.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
        match (&self.baselines, checked + skipped.values().sum::<usize>()) {
            (None, _) => "no pass ran, so nothing was checked".to_owned(),
            (_, all) if reasons.is_empty() => format!("checked {checked} of {all} functions by running"),
            (_, all) => format!("checked {checked} of {all} functions by running; {}", reasons.join(", ")),
        }
    }

    fn record(&self, ir: &Ir, root: Op) -> FxHashMap<Vec<Name>, Baseline> {
        let calls = CallGraph::new(ir, root);
        let nodes: Vec<_> = calls.nodes().filter(|node| node.function.body(ir).is_some()).collect();
        let (mut machine, mut left) = (Machine::new(ir, root, budget(0)), self.options.steps);
        let baselines = nodes.iter().enumerate().map(|(done, node)| {
            let function = node.function;
            let is_internal = function.op().visibility(ir) != Visibility::Public && !node.calls.is_empty();
            let (mut share, mut outcomes, mut stop) =
                ((left / (nodes.len() - done) as u64).max(1000), Vec::new(), None);
            for number in 0..if is_internal { 0 } else { TRIALS } {
                match trial::run(&mut machine, function, self.options.seed, number, budget(share), None) {
                    Ok(outcome) => outcomes.push(outcome),
                    Err(error) => stop = Some(error),
                }
                let spent = machine.steps().min(share);
                (share, left) = (share - spent, left.saturating_sub(spent));
            }
            let skipped = match stop {
                _ if !outcomes.is_empty() => None,
                None => Some(THROUGH_CALLERS),
                Some(Stop::Undefined(_)) => Some("undefined on every input tried"),
                Some(Stop::Unsupported(_)) => Some("with an op that cannot be run"),
                Some(Stop::OverBudget(_) | Stop::TooLarge(_)) => Some("over the budget"),
            };
            let signature = [Side::Arguments, Side::Results].map(|side| function.types(ir, side).to_vec());
            let mark =
                |position| function.attrs(ir, Side::Arguments, position).get(ir, "bufferization.writable")?.as_bool();
            let writable = (0..signature[0].len()).map(mark).collect();
            (path(ir, function), Baseline { signature, writable, outcomes, skipped, rules: Rules::default() })
        });
        baselines.collect()
    }
}

fn budget(steps: u64) -> Budget {
    Budget { steps, elements: steps.min(1 << 24) }
}

impl Baseline {
    /// Whether the function still takes and gives the same things, as tensors or as buffers.
    fn has_signature(&self, ir: &Ir, function: Function) -> bool {
        let is_same = |(old, new): (&Type, &Type)| {
            let is_bufferized = old.is_tensor(ir) && new.is_memref(ir) && old.element(ir) == new.element(ir);
            old == new || is_bufferized && old.ranked_shape(ir) == new.ranked_shape(ir)
        };
        let sides = self.signature.iter().zip([Side::Arguments, Side::Results].map(|side| function.types(ir, side)));
        sides.into_iter().all(|(old, new)| old.len() == new.len() && old.iter().zip(new).all(is_same))
    }

    fn check(&mut self, machine: &mut Machine, function: Function, seed: u64, pass: &str) -> Result {
        let ir = machine.ir;
        for before in &self.outcomes {
            // Lowering adds steps, but not without bound.
            let steps = before.steps.saturating_mul(200).saturating_add(100_000);
            let problem = match trial::run(machine, function, seed, before.trial, budget(steps), Some(self.rules)) {
                Ok(after) => {
                    compare::difference(ir, before, &after, |argument| self.is_visible(ir, function, argument))
                        .map(Diagnostic::unlocated)
                }
                Err(Stop::Unsupported(_)) => {
                    self.skipped = Some("with an op that cannot be run");
                    return Ok(());
                }
                // A pass may move a pure op to where it runs on more inputs.
                Err(Stop::TooLarge(_)) => {
                    self.skipped = Some("over the budget");
                    return Ok(());
                }
                Err(stop) => Some(stop.into()),
            };
            let Some(problem) = problem else { continue };
            let (name, location) = (function.name(ir), function.op().location(ir));
            let mut error =
                Diagnostic::error(location, format!("the pass '{pass}' changed what @{name} does: {problem}"));
            error =
                error.with_note(location, format!("with the arguments ({})", compare::describe_all(&before.arguments)));
            error.notes.extend(
                problem.location.map(|place| Diagnostic::new(purlin_ir::Severity::Note, place, "this is where")),
            );
            error.notes.extend(problem.notes.iter().cloned());
            return Err(error);
        }
        Ok(())
    }

    /// Whether a caller can see what the function leaves in an argument's buffer.
    fn is_visible(&self, ir: &Ir, function: Function, argument: usize) -> bool {
        let is_protected = self.rules.protects_arguments && function.op().visibility(ir) == Visibility::Public;
        !self.signature[0][argument].is_tensor(ir)
            || !trial::is_donated(ir, function, argument) && !self.writable[argument].unwrap_or(!is_protected)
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
            let Some(baseline) = baselines.get_mut(&path(ir, function)).filter(|baseline| baseline.skipped.is_none())
            else {
                continue;
            };
            baseline.rules = Rules {
                frees: baseline.rules.frees || frees,
                protects_arguments: baseline.rules.protects_arguments || protects,
            };
            if function.body(ir).is_some() && baseline.has_signature(ir, function) {
                baseline.check(&mut machine, function, options.seed, pass)?;
            } else {
                baseline.skipped = Some("with a new signature, so checked only through callers");
            }
        }
        Ok(())
    }
}
