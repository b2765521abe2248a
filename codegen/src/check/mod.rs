//! The check by running, for functions that are too large for the interpreter.
//!
//! Native code notices less than the interpreter, and rounds in its own way. So each trial also runs on a *twin* of the
//! original, whose floats are a little off, whose undefined data is different, and whose sums keep their order. What the
//! two disagree on is no pass's fault.

mod data;
mod tolerance;

use data::{Inputs, Weights};
use purlin_interfaces::{Function, Side};
use purlin_interpreter::{LargeChecker, Recording, Verdict};
use purlin_ir::{Diagnostic, Ir, Limit, Op, Type};
use tolerance::Expected;

use crate::program::Budget;
use crate::target::copy;
use crate::{Array, Options, Program, Target, prepare};

/// The trials that must all differ before a pass is blamed. In one, a near tie may have fallen the other way.
const TRIALS: usize = 2;

/// The instructions that native code runs, and the bytes that it may have, for each step of the interpreter's budget.
const STEPS_PER_STEP: u64 = 1000;
const BYTES_PER_STEP: u64 = 512;

/// The instructions that an op is charged if native code leaves it to the interpreter. The way there and back takes many
/// times as long as a step, and each trial has the whole budget.
pub(crate) const STEPS_PER_CALL_BACK: u64 = 32 * STEPS_PER_STEP;

/// The lanes of a vector in a module that is checked natively, which compiles it for each pass. Past it, its large functions are not checked.
const CHECKED_LANES: Limit = Limit::new("natively-checked-lanes", 1024);

const OVER_BUDGET: &str = "over the budget";
const CANNOT_RUN: &str = "over the budget, and not fit for native code";

pub(crate) struct NativeChecker;

struct Trial {
    inputs: Inputs,
    /// The results, and then the memref arguments.
    expected: Vec<Expected>,
}

struct Trials {
    seed: u64,
    budget: Budget,
    weights: Weights,
    /// The positions of the arguments that were memrefs.
    buffers: Vec<usize>,
    trials: Vec<Trial>,
}

/// Whether an op could make results depend on addresses or on a race, which native code would not notice.
fn is_unsteady(ir: &Ir, op: Op) -> bool {
    op.is::<purlin_memref::ExtractAlignedPointerAsIndex>(ir)
        || op.is::<purlin_scf::Parallel>(ir)
        || op.is::<purlin_scf::Forall>(ir)
        || op.is::<purlin_affine::Parallel>(ir)
}

impl LargeChecker for NativeChecker {
    fn record(&self, ir: &Ir, function: Function, seed: u64, steps: u64) -> Result<Box<dyn Recording>, &'static str> {
        let module = function.op().parent_op(ir).filter(|module| !module.walk(ir).any(|op| is_unsteady(ir, op)));
        let is_short =
            |ty: Type| !ty.is_vector(ir) || ty.element_count(ir).is_some_and(|it| CHECKED_LANES.allows(it as usize));
        let module = module.filter(|&module| !prepare::mentions(ir, module, |ty| !is_short(ty)));
        let types = function.types(ir, Side::Arguments);
        let mut all = Trials {
            seed,
            budget: Budget {
                steps: steps.saturating_mul(STEPS_PER_STEP),
                bytes: steps.saturating_mul(BYTES_PER_STEP) as usize,
            },
            weights: Weights::of(ir, module.ok_or(CANNOT_RUN)?),
            buffers: (0..types.len()).filter(|&position| types[position].is_memref(ir)).collect(),
            trials: Vec::new(),
        };
        let (mut plain, mut twin) = (all.compile(ir, function, false)?, all.compile(ir, function, true)?);
        let mut reason = "";
        for inputs in Inputs::ALL {
            let found = all
                .run(ir, function, &mut plain, inputs, false)
                .and_then(|found| Ok(found.into_iter().zip(all.run(ir, function, &mut twin, inputs, true)?)));
            match found.map(|pairs| Vec::from_iter(pairs.map(|(plain, twin)| Expected::new(plain, &twin)))) {
                Ok(expected) if expected.iter().any(Expected::is_telling) => {
                    all.trials.push(Trial { inputs, expected })
                }
                Ok(_) => reason = "over the budget, and with no result that is steady enough to compare natively",
                Err(Verdict::Unknown(reason)) => return Err(reason),
                Err(_) => reason = "undefined on every input tried",
            }
            if all.trials.len() == TRIALS {
                return Ok(Box::new(all));
            }
        }
        Err(reason)
    }
}

impl Trials {
    fn compile(&self, source: &Ir, function: Function, is_twin: bool) -> Result<Program<'static>, &'static str> {
        let target = Target { is_literal: is_twin, ..Target::host() };
        let options = Options { entry: Some(function.name(source).to_owned()), target, ..Options::default() };
        if self.weights.bytes > self.budget.bytes {
            return Err(OVER_BUDGET);
        }
        let program = purlin_ir::on_large_stack(|| {
            let (mut ir, module) = copy(source, function.op().parent_op(source).unwrap_or(function.op()), &options)?;
            data::define_undefined(&mut ir.rewriter(), module, is_twin);
            let buffers = prepare(&mut ir.rewriter(), module, &options)?;
            let absent = |ir: &Ir, value| self.weights.make_up(ir, value, self.seed, is_twin);
            Program::load(ir, module, target, buffers, Some(self.budget), &absent)
        });
        program.map_err(|error| {
            tracing::debug!(target: "codegen", "no native check: {error}");
            CANNOT_RUN
        })
    }

    /// The results, and then the memref arguments.
    fn run(
        &self,
        ir: &Ir,
        function: Function,
        program: &mut Program,
        inputs: Inputs,
        is_twin: bool,
    ) -> Result<Vec<Array<'static>>, Verdict> {
        let types = function.types(ir, Side::Arguments);
        let arguments = inputs.make_up(ir, types, self.seed, is_twin, self.budget.bytes / 4);
        let mut arguments = arguments.ok_or(Verdict::Unknown(OVER_BUDGET))?;
        match program.function(function.name(ir)).and_then(|mut function| function.call(&mut arguments)) {
            Ok(results) => {
                let buffers = arguments.into_iter().enumerate().filter(|(position, _)| self.buffers.contains(position));
                Ok(results.into_iter().chain(buffers.map(|(_, buffer)| buffer)).collect())
            }
            Err(_) if program.was_cut_short => Err(Verdict::Unknown(OVER_BUDGET)),
            Err(error) => Err(Verdict::Differs(error)),
        }
    }

    fn judge(&self, ir: &Ir, function: Function, program: &mut Program, trial: &Trial) -> Result<(), Verdict> {
        let results = function.types(ir, Side::Results).len();
        for (position, (expected, found)) in
            trial.expected.iter().zip(self.run(ir, function, program, trial.inputs, false)?).enumerate()
        {
            let Some(difference) = expected.difference(&found) else { continue };
            let what = match position.checked_sub(results) {
                None => format!("result #{position}"),
                Some(buffer) => format!("what is left in argument #{}", self.buffers[buffer]),
            };
            return Err(Verdict::Differs(Diagnostic::unlocated(format!("{what} {difference}"))));
        }
        Ok(())
    }
}

impl Recording for Trials {
    fn compare(&self, ir: &Ir, function: Function) -> Verdict {
        let mut program = match self.compile(ir, function, false) {
            Ok(program) => program,
            Err(reason) => return Verdict::Unknown(reason),
        };
        let mut verdict = Verdict::Same;
        for trial in &self.trials {
            match self.judge(ir, function, &mut program, trial) {
                Ok(()) => return Verdict::Same,
                Err(unknown @ Verdict::Unknown(_)) => return unknown,
                Err(differs) => verdict = differs,
            }
        }
        verdict
    }
}
