//! What one function did before any pass, which later versions of it are held to.

use purlin_interfaces::{CallNode, Function, Side};
use purlin_ir::{Diagnostic, Ir, Name, Result, Type, Visibility};
use rustc_hash::FxHashSet;

use super::compare::{describe_all, difference};
use super::trial::{self, EDGE_TRIALS, Outcome, Rules, USUAL_TRIALS};
use crate::{Budget, Machine, Recording, Stop, Verdict};

pub(super) struct Baseline {
    signature: [Vec<Type>; 2],
    /// Each argument's `bufferization.writable` mark.
    writable: Vec<Option<bool>>,
    outcomes: Vec<Outcome>,
    /// Whether only the budget has kept it from running.
    pub is_large: bool,
    recording: Option<Box<dyn Recording>>,
    /// Why the function is not checked, if it is not.
    pub skipped: Option<&'static str>,
    pub rules: Rules,
    /// The functions that ran in its trials.
    pub reached: FxHashSet<Vec<Name>>,
}

/// Why a function was not run by itself. Each holds only if a function that is checked runs it.
pub(super) const THROUGH_CALLERS: [&str; 2] =
    ["checked through its callers", "with a new signature, so checked only through callers"];

pub(super) fn budget(steps: u64) -> Budget {
    Budget { steps, elements: steps.min(1 << 24) }
}

fn why_skipped(stop: &Stop) -> &'static str {
    match stop {
        Stop::Undefined(_) => "undefined on every input tried",
        Stop::Unsupported(_) => "with an op that cannot be run",
        Stop::OverBudget(_) | Stop::TooLarge(_) => "over the budget",
    }
}

/// The error for a pass that has caused a problem, which shows on some `inputs`.
fn blame(ir: &Ir, function: Function, pass: &str, problem: Diagnostic, inputs: String) -> Diagnostic {
    let (name, location) = (function.name(ir), function.op().location(ir));
    let mut error = Diagnostic::error(location, format!("the pass '{pass}' changed what @{name} does: {problem}"))
        .with_note(location, inputs);
    if let Some(place) = problem.location {
        error = error.with_note(place, "this is where");
    }
    error.notes.extend(problem.notes.iter().cloned());
    error
}

impl Baseline {
    /// Runs the trials within `steps` in all, and also returns how many they took.
    pub fn record(machine: &mut Machine, node: &CallNode, seed: u64, steps: u64) -> (Self, u64) {
        let (ir, function) = (machine.ir, node.function);
        let is_internal = function.op().visibility(ir) != Visibility::Public && !node.calls.is_empty();
        let (mut left, mut outcomes, mut reason) = (steps, Vec::<Outcome>::new(), THROUGH_CALLERS[0]);
        let (mut is_large, mut is_undefined) = (false, false);
        for number in USUAL_TRIALS.chain(EDGE_TRIALS).filter(|_| !is_internal) {
            if EDGE_TRIALS.contains(&number) && outcomes.is_empty() {
                break;
            }
            match trial::run(machine, function, seed, number, budget(left), None) {
                Ok(outcome) => outcomes.push(outcome),
                Err(stop) => {
                    reason = why_skipped(&stop);
                    is_undefined |= matches!(stop, Stop::Undefined(_));
                    is_large |= matches!(stop, Stop::OverBudget(_) | Stop::TooLarge(_));
                }
            }
            left = left.saturating_sub(machine.steps());
        }
        let signature = [Side::Arguments, Side::Results].map(|side| function.types(ir, side).to_vec());
        let mark =
            |position| function.attrs(ir, Side::Arguments, position).get(ir, "bufferization.writable")?.as_bool();
        let (writable, skipped) = ((0..signature[0].len()).map(mark).collect(), outcomes.is_empty().then_some(reason));
        let entered = outcomes.iter().flat_map(|outcome| &outcome.entered);
        let reached = entered.map(|&callee| super::path(ir, callee)).collect();
        let (is_large, rules) = (is_large && !is_undefined && outcomes.is_empty(), Rules::default());
        (Self { signature, writable, outcomes, is_large, recording: None, skipped, rules, reached }, steps - left)
    }

    /// Takes what a [`LargeChecker`](super::LargeChecker) has recorded in place of its own trials.
    pub fn adopt(&mut self, recording: Result<Box<dyn Recording>, &'static str>) {
        self.skipped = recording.as_ref().err().copied();
        self.recording = recording.ok();
    }

    pub fn is_checked_natively(&self) -> bool {
        self.recording.is_some() && self.skipped.is_none()
    }

    /// Runs the trials again on what `pass` has made of the function.
    pub fn check(&mut self, machine: &mut Machine, function: Function, seed: u64, pass: &str) -> Result {
        let ir = machine.ir;
        if function.body(ir).is_none() || !self.has_signature(ir, function) {
            self.skipped.get_or_insert(THROUGH_CALLERS[1]);
        }
        if self.skipped.is_some() {
            return Ok(());
        }
        match self.recording.as_ref().map(|recording| recording.compare(ir, function)) {
            Some(Verdict::Differs(problem)) => {
                return Err(blame(ir, function, pass, problem, "as native code, with made-up arguments".to_owned()));
            }
            Some(Verdict::Unknown(reason)) => self.skipped = Some(reason),
            Some(Verdict::Same) | None => {}
        }
        for before in &self.outcomes {
            // Lowering adds steps, but not without bound.
            let steps = before.steps.saturating_mul(200).saturating_add(100_000);
            let rules = Rules { is_managed_by_hand: before.is_managed_by_hand, ..self.rules };
            let problem = match trial::run(machine, function, seed, before.trial, budget(steps), Some(rules)) {
                Ok(after) => match difference(ir, before, &after, |argument| self.is_visible(ir, function, argument)) {
                    Some(difference) => Diagnostic::unlocated(difference),
                    None => continue,
                },
                // A pass may be told to make huge tiles, or move an op to where it runs on more inputs.
                Err(stop @ (Stop::Unsupported(_) | Stop::TooLarge(_))) => {
                    self.skipped = Some(why_skipped(&stop));
                    break;
                }
                Err(stop) => stop.into(),
            };
            let inputs = format!("with the arguments ({})", describe_all(&before.arguments));
            return Err(blame(ir, function, pass, problem, inputs));
        }
        Ok(())
    }

    /// Whether the function still takes and gives the same things, as tensors or as buffers.
    fn has_signature(&self, ir: &Ir, function: Function) -> bool {
        let is_same = |(old, new): (&Type, &Type)| {
            let is_bufferized = old.is_tensor(ir) && new.is_memref(ir) && old.element(ir) == new.element(ir);
            old == new || is_bufferized && old.ranked_shape(ir) == new.ranked_shape(ir)
        };
        let now = [Side::Arguments, Side::Results].map(|side| function.types(ir, side));
        self.signature.iter().zip(now).all(|(old, new)| old.len() == new.len() && old.iter().zip(new).all(is_same))
    }

    /// Whether a caller can see what the function leaves in an argument's buffer.
    fn is_visible(&self, ir: &Ir, function: Function, argument: usize) -> bool {
        let is_protected = self.rules.protects_arguments && function.op().visibility(ir) == Visibility::Public;
        !self.signature[0][argument].is_tensor(ir)
            || !trial::is_donated(ir, function, argument) && !self.writable[argument].unwrap_or(!is_protected)
    }
}
