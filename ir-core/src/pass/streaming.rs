//! Takes each part of a large module from text to text, so that the module is never in memory as a whole.
//!
//! A part is read, verified, transformed and printed by one thread, while it is in that core's cache, and is then freed.
//! One that names a symbol of another part waits until all have been read.

use std::ops::Range;

use super::Pipeline;
use crate::parts::{Declaration, Declarations, Part, Sees, declarations, declare, missing_symbols};
use crate::text::{Gap, PrintOptions, PrintedRun, Text};
use crate::{Diagnostic, Ir, Name, Op, OpView, Result, SourceId, builtin, on_large_stack, threads, verify};

/// How far [`Pipeline::stream`] has taken its input.
#[derive(Debug)]
pub enum Streamed {
    /// The module was verified and transformed, and this is its text.
    Printed(Text),
    /// The module was only read, as by [`Ir::parse_source`].
    Parsed(Op),
}

/// Warnings and remarks, each with the position of the step that gave it.
type Reports = Vec<(usize, Diagnostic)>;

enum Progress {
    Waiting(Box<Part>, Vec<Name>),
    Printed(PrintedRun, Reports),
}

impl Pipeline {
    /// Reads a byte range of a source file. If that is a large module, and all steps work on each function by itself,
    /// it also verifies the module, runs on it and prints it, in parts and with the same outcome as on the whole.
    ///
    /// Any error is left for a run on the whole to find. Warnings and remarks wait in [`Ir::take_diagnostics`].
    pub fn stream(
        &self,
        ir: &mut Ir,
        source: SourceId,
        range: Range<usize>,
        options: PrintOptions,
    ) -> Result<Streamed> {
        let is_for_modules = self.anchor.as_deref().is_none_or(|anchor| anchor == builtin::Module::DEFS[0].name);
        let sees =
            self.steps.iter().try_fold(Sees::Declarations, |most, step| Some(most.max(step.sees_of_other_parts()?)));
        let Some(sees) = sees.filter(|_| is_for_modules && !options.generic && ir.check().is_ok()) else {
            return ir.parse_source(source, range, true).map(Streamed::Parsed);
        };
        let (root, gap) = ir.parse_around_gap(source, range.clone(), true, true)?;
        let Some(gap) = gap else { return Ok(Streamed::Parsed(root)) };
        ir.is_part = true;
        let text = self.stream_gap(ir, &gap, sees, options);
        ir.is_part = false;
        ir.declarations.clear();
        match text {
            Some(text) => Ok(Streamed::Printed(text)),
            None => {
                ir.diagnostics.clear();
                ir.parse_whole(source, range, true).map(Streamed::Parsed)
            }
        }
    }

    fn stream_gap(&self, ir: &mut Ir, gap: &Gap, sees: Sees, options: PrintOptions) -> Option<Text> {
        let finish = |mut part: Part| {
            let reports = self.transform(&mut part.ir, part.module)?;
            Some((part.module.op().print_as_run(&part.ir, options)?, reports))
        };
        let start = |range| {
            let part = gap.parse(ir, range)?;
            let defined: Vec<(Name, Declaration)> = declarations(&part.ir, part.module).collect();
            let missing = missing_symbols(&part.ir, part.module);
            let progress = if missing.is_empty() {
                finish(part).map(|(run, reports)| Progress::Printed(run, reports))?
            } else {
                Progress::Waiting(Box::new(part), missing)
            };
            Some((defined, progress))
        };
        let (defined, progress): (Vec<_>, Vec<_>) = threads::try_map(ir, gap.ranges(), start)?.into_iter().unzip();

        // A named type means something else before and after the part that defines it.
        if ir.bodies.lock().is_ok_and(|bodies| !bodies.is_empty()) {
            return None;
        }
        let mut symbols = Declarations::default();
        symbols.reserve(defined.iter().map(Vec::len).sum());
        for (name, declaration) in defined.into_iter().flatten().chain(declarations(ir, gap.module)) {
            if symbols.insert(name, declaration).is_some() {
                return None;
            }
        }
        let resume = |progress| match progress {
            Progress::Printed(run, reports) => Some((run, reports)),
            Progress::Waiting(mut part, missing) => {
                declare(&mut part.ir, &missing, &symbols, sees)?;
                finish(*part)
            }
        };
        let (runs, of_parts): (Vec<_>, Vec<_>) = threads::try_map(ir, progress, resume)?.into_iter().unzip();

        // The ops around the gap are the last part.
        declare(ir, &missing_symbols(ir, gap.module), &symbols, sees)?;
        let mut reports: Reports = of_parts.into_iter().flatten().chain(self.transform(ir, gap.module)?).collect();
        reports.sort_by_key(|(step, _)| *step);
        ir.diagnostics.extend(reports.into_iter().map(|(_, report)| report));
        let is_gap_marked = !gap.next.is_erased(ir);
        is_gap_marked.then(|| gap.module.op().print_around_gap(ir, options, Some((&runs, gap.next))))
    }

    /// Verifies a part and runs on it.
    fn transform(&self, ir: &mut Ir, module: builtin::Module) -> Option<Reports> {
        verify(ir, module.op()).ok()?;
        let mut reports = Reports::new();
        for (position, step) in self.steps.iter().enumerate() {
            on_large_stack(|| step.run(ir, module.op(), &mut (), self.verify_each)).ok()?;
            reports.extend(ir.take_diagnostics().into_iter().map(|report| (position, report)));
        }
        // Custom printers rely on valid ops.
        (self.verify_each || verify(ir, module.op()).is_ok()).then_some(reports)
    }
}
