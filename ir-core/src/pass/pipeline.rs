//! The pass manager: passes in order, some of them on nested ops.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Options, Pass, PassDef};
use crate::parts::Sees;
use crate::{Activity, Context, Ir, Limit, Op, Result, Rewriter, Traits, bail, on_large_stack};

/// Hears of each pass that a [`Pipeline`] runs, for printing, timing or checking. `()` ignores them all.
pub trait Observer {
    /// Whether it must hear of every run of a nested pass. If not, those may run on several threads, unheard of.
    fn needs_every_run(&self) -> bool {
        true
    }

    /// Called before a pass runs on `op`.
    fn before_pass(&mut self, _ir: &mut Ir, _pass: &'static str, _op: Op) -> Result {
        Ok(())
    }

    /// Called after a pass has succeeded on `op`, and the result has been verified.
    fn after_pass(&mut self, _ir: &mut Ir, _pass: &'static str, _op: Op) -> Result {
        Ok(())
    }

    /// Called after a pass, or what checks its result, has failed on `op`. The IR may not be valid.
    fn after_failure(&mut self, _ir: &mut Ir, _pass: &'static str, _op: Op) {}
}

impl Observer for () {
    fn needs_every_run(&self) -> bool {
        false
    }
}

pub(super) enum Step {
    Pass { name: &'static str, options: String, pass: Box<dyn Pass> },
    Nested(Pipeline),
}

impl Step {
    pub(super) fn run(&self, ir: &mut Ir, op: Op, observer: &mut dyn Observer, verify: bool) -> Result {
        match self {
            Step::Pass { name, pass, .. } => {
                observer.before_pass(ir, name, op)?;
                let outcome = run_pass(ir, name, &**pass, op, verify);
                let outcome = outcome.and_then(|()| observer.after_pass(ir, name, op));
                outcome.inspect_err(|_| observer.after_failure(ir, name, op))
            }
            Step::Nested(nested) => {
                let on_part = |rw: &mut Rewriter, part| nested.run_nested(rw.ir, part, &mut (), verify);
                let sees = self.sees_of_other_parts().filter(|_| !observer.needs_every_run());
                let shared = sees.and_then(|sees| ir.rewriter().in_parts(op, sees, &on_part));
                shared.map_or_else(|| nested.run_nested(ir, op, observer, verify), Ok)
            }
        }
    }

    /// What the step needs of the rest of a module to run on a part of it; `None` if it needs the whole.
    pub(super) fn sees_of_other_parts(&self) -> Option<Sees> {
        match self {
            Step::Pass { pass, .. } => pass.is_per_function().then_some(Sees::Declarations),
            Step::Nested(nested) if nested.is_per_function() => Some(Sees::Declarations),
            Step::Nested(nested) => nested.is_local().then_some(Sees::Bodies),
        }
    }
}

/// Passes to run on one kind of op, and pipelines to run on the ops directly in it.
pub struct Pipeline {
    /// `None` for any op.
    pub(super) anchor: Option<String>,
    pub(super) steps: Vec<Step>,
    /// Whether the verifier runs after each pass that changed something. It starts out on.
    pub verify_each: bool,
}

impl Pipeline {
    /// An empty pipeline for ops of this name, or for any op.
    pub fn new(anchor: Option<&str>) -> Self {
        Self { anchor: anchor.map(str::to_owned), steps: Vec::new(), verify_each: true }
    }

    /// Adds a pass of your own.
    pub fn push(&mut self, name: &'static str, pass: Box<dyn Pass>) {
        self.steps.push(Step::Pass { name, options: String::new(), pass });
    }

    /// Adds a pipeline for the ops directly in this one's op.
    pub fn nest(&mut self, nested: Pipeline) {
        self.steps.push(Step::Nested(nested));
    }

    /// Adds a registered pass with options such as `a=1 b`. One that runs only on other ops is nested on those.
    pub fn add(&mut self, ctx: &Context, name: &str, options: &str) -> Result {
        let Some(def) = ctx.find_pass(name) else {
            bail!("{}", ctx.unknown_pass_message(name));
        };
        self.add_def(ctx, def, options)
    }

    /// Like [`Pipeline::add`], for a pass that need not be registered.
    pub fn add_def(&mut self, ctx: &Context, def: &'static PassDef, options: &str) -> Result {
        let options = Options::parse(def, options)?;
        let step = Step::Pass { name: def.name, options: options.to_string(), pass: (def.build)(ctx, &options)? };
        match def.anchor.filter(|anchor| self.anchor.as_deref().is_some_and(|own| own != *anchor)) {
            Some(anchor) => self.nest(Pipeline { steps: vec![step], ..Pipeline::new(Some(anchor)) }),
            None => self.steps.push(step),
        }
        Ok(())
    }

    /// Runs on a valid op. Warnings and remarks wait in [`Ir::take_diagnostics`].
    pub fn run(&self, ir: &mut Ir, op: Op, observer: &mut dyn Observer) -> Result {
        if let Some(anchor) = self.anchor.as_deref().filter(|anchor| *anchor != op.name(ir)) {
            return Err(op.error(ir, format!("cannot run a pipeline that is for '{anchor}'")));
        }
        if self.steps.is_empty() {
            return Ok(());
        }
        ir.check()?;
        Limit::take_hits();
        on_large_stack(|| self.run_steps(ir, op, observer, self.verify_each)).map_err(|error| error.resolved(ir))
    }

    fn run_steps(&self, ir: &mut Ir, op: Op, observer: &mut dyn Observer, verify: bool) -> Result {
        self.steps.iter().try_for_each(|step| step.run(ir, op, observer, verify))
    }

    /// Runs on each selected op that is directly in `parent`.
    fn run_nested(&self, ir: &mut Ir, parent: Op, observer: &mut dyn Observer, verify: bool) -> Result {
        let children = parent.blocks(ir).flat_map(|block| block.ops(ir));
        let selected: Vec<Op> = children.filter(|child| self.selects(ir, *child)).collect();
        selected.into_iter().try_for_each(|child| self.run_steps(ir, child, observer, verify))
    }

    fn selects(&self, ir: &Ir, op: Op) -> bool {
        self.anchor.as_deref().map_or(op.has(ir, Traits::ISOLATED), |anchor| anchor == op.name(ir))
    }
}

/// A panic in the pass is an error that says what the pass was doing.
fn run_pass(ir: &mut Ir, name: &'static str, pass: &dyn Pass, op: Op, verify: bool) -> Result {
    let (revision, location, outer) = (ir.revision(), op.location(ir), Activity::current());
    let span = tracing::info_span!("pass", name, op = op.name(ir));
    ir.drop_outdated_analyses();
    Activity { pass: name, pattern: "", location }.set();
    let outcome = catch_unwind(AssertUnwindSafe(|| span.in_scope(|| pass.run(&mut ir.rewriter(), op))));
    let outcome = outcome.unwrap_or_else(|payload| Err(Activity::current().panicked(&*payload)));
    outer.set();
    ir.drop_outdated_analyses();
    ir.count_limit_hits();
    outcome.map_err(|error| error.or_at(location))?;
    if verify && ir.revision() != revision {
        tracing::info_span!("verify").in_scope(|| crate::verify(ir, op)).map_err(|mut error| {
            error.message += &format!(" (after the pass '{name}')");
            error
        })?;
    }
    Ok(())
}

/// A pipeline can be one pass of another, which verifies after it.
impl Pass for Pipeline {
    fn run(&self, rw: &mut Rewriter, op: Op) -> Result {
        self.run_steps(rw.ir, op, &mut (), false)
    }

    fn is_local(&self) -> bool {
        self.steps.iter().all(|step| match step {
            Step::Pass { pass, .. } => pass.is_local(),
            Step::Nested(nested) => nested.is_local(),
        })
    }

    fn is_per_function(&self) -> bool {
        self.steps.iter().all(|step| step.sees_of_other_parts() == Some(Sees::Declarations))
    }
}
