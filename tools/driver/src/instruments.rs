//! What the flags ask to see while passes run: the IR, times and statistics.

use std::time::{Duration, Instant};

use purlin_interpreter::Checker;
use purlin_ir::pass::{Observer, Pipeline};
use purlin_ir::{Ir, Op, Result};

use crate::files::tell;
use crate::flags::Flags;
use crate::progress::Progress;

pub struct Instruments<'f> {
    flags: &'f Flags,
    /// Only if some flag asks for it, since nested pipelines call an observer once per function.
    prints: bool,
    checker: Option<Checker>,
    progress: Option<Progress>,
    started: Instant,
    revision: u64,
    times: Vec<(&'static str, Duration)>,
    statistics: Vec<((&'static str, &'static str), u64)>,
}

fn add<K: PartialEq, V: std::ops::AddAssign>(totals: &mut Vec<(K, V)>, key: K, amount: V) {
    match totals.iter_mut().find(|(other, _)| *other == key) {
        Some((_, total)) => *total += amount,
        None => totals.push((key, amount)),
    }
}

impl<'f> Instruments<'f> {
    pub fn new(flags: &'f Flags) -> Self {
        let prints = ["before-all", "after-all", "after-change", "after-failure"]
            .iter()
            .any(|when| flags.is_set(&format!("mlir-print-ir-{when}")))
            || flags.list("mlir-print-ir-before").chain(flags.list("mlir-print-ir-after")).next().is_some();
        Self {
            flags,
            prints,
            checker: None,
            progress: None,
            started: Instant::now(),
            revision: 0,
            times: Vec::new(),
            statistics: Vec::new(),
        }
    }

    /// Runs a pipeline on one part of the input.
    pub fn run(&mut self, pipeline: &Pipeline, ir: &mut Ir, root: Op) -> Result {
        self.checker = self.flags.is_set("check-by-running").then(|| Checker::new(self.flags.check_options()));
        self.progress = if self.prints { None } else { Progress::start() };
        let outcome = pipeline.run(ir, root, self);
        self.progress = None;
        outcome?;
        self.checker.iter().for_each(|checker| tell(format_args!("{}\n", checker.summary())));
        Ok(())
    }

    fn check(&mut self, step: impl FnOnce(&mut Checker) -> Result) -> Result {
        self.checker.as_mut().map(step).map_or(Ok(()), |outcome| outcome.map(|()| self.finished("check by running")))
    }

    /// Charges the time since the last step to this one.
    pub fn finished(&mut self, step: &'static str) {
        let now = Instant::now();
        add(&mut self.times, step, now - std::mem::replace(&mut self.started, now));
    }

    pub fn report(&self) {
        if self.flags.is_set("mlir-timing") {
            let total: Duration = self.times.iter().map(|(_, time)| *time).sum();
            tell("Wall time\n");
            for (step, time) in self.times.iter().chain([&("total", total)]) {
                tell(format_args!(
                    "{:10.4} s {:6.1}%  {step}\n",
                    time.as_secs_f64(),
                    100.0 * time.div_duration_f64(total)
                ));
            }
        }
        if self.flags.is_set("mlir-pass-statistics") {
            tell("Pass statistics\n");
            self.statistics.iter().for_each(|((pass, name), count)| tell(format_args!("{count:10}  {pass}: {name}\n")));
        }
    }

    fn wants(&self, when: &str, pass: &str) -> bool {
        let flag = format!("mlir-print-ir-{when}");
        self.flags.is_set(&format!("{flag}-all")) || self.flags.list(&flag).any(|listed| listed == pass)
    }

    fn dump(&mut self, ir: &Ir, when: &str, pass: &str, op: Op, outcome: &str) {
        let capitalised = |word: &str| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
        };
        let title: String = pass.split('-').map(capitalised).collect();
        let is_whole = self.flags.is_set("mlir-print-ir-module-scope");
        let shown = op.ancestors(ir).last().filter(|_| is_whole).unwrap_or(op);
        let symbol = op.symbol_name(ir).map(|name| format!(": @{}", name.as_str(ir))).unwrap_or_default();
        let subject = if is_whole { format!(" ('{}' operation{symbol})", op.name(ir)) } else { String::new() };
        // Custom printers rely on valid ops.
        let mut options = self.flags.print_options();
        options.generic |= !outcome.is_empty() && purlin_ir::verify(ir, shown).is_err();
        tell(format_args!(
            "// -----// IR Dump {when} {title}{outcome} ({pass}){subject} //----- //\n{}\n",
            shown.print(ir, options)
        ));
        self.finished("print the IR around passes");
    }
}

impl Observer for Instruments<'_> {
    fn needs_every_run(&self) -> bool {
        self.prints
            || self.checker.is_some()
            || self.flags.is_set("mlir-timing")
            || self.flags.is_set("mlir-pass-statistics")
    }

    fn before_pass(&mut self, ir: &mut Ir, pass: &'static str, op: Op) -> Result {
        if self.prints && self.wants("before", pass) {
            self.dump(ir, "Before", pass, op, "");
        }
        self.progress.iter().for_each(|progress| progress.show(pass));
        self.revision = ir.revision();
        self.check(|checker| checker.before_pass(ir, pass, op))
    }

    fn after_pass(&mut self, ir: &mut Ir, pass: &'static str, op: Op) -> Result {
        self.finished(pass);
        ir.take_statistics().into_iter().for_each(|(name, count)| add(&mut self.statistics, (pass, name), count));
        if self.prints {
            let only_changes = self.flags.is_set("mlir-print-ir-after-change");
            let is_picked =
                self.wants("after", pass) || only_changes && self.flags.list("mlir-print-ir-after").next().is_none();
            if is_picked && (!only_changes || ir.revision() != self.revision) {
                self.dump(ir, "After", pass, op, "");
            }
        }
        self.check(|checker| checker.after_pass(ir, pass, op))
    }

    fn after_failure(&mut self, ir: &mut Ir, pass: &'static str, op: Op) {
        if self.flags.is_set("mlir-print-ir-after-failure") {
            self.dump(ir, "After", pass, op, " Failed");
        }
    }
}
