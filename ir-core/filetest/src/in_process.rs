//! The part of `mlir-opt`'s command line that tests need, with no process and no file.

use std::ops::Range;
use std::sync::Arc;

use purlin_ir::pass::Pipeline;
use purlin_ir::text::PrintOptions;
use purlin_ir::{Context, Diagnostic, Ir, Result, Severity, SourceId};

use crate::{check_expected_diagnostics, split_input};

#[derive(Default)]
struct Flags<'a> {
    passes: Vec<(&'a str, &'a str)>,
    pipeline: Option<&'a str>,
    print: PrintOptions,
    splits: bool,
    verifies_diagnostics: bool,
}

/// What `mlir-opt` would print for `text` with these flags, or else its errors.
///
/// Besides passes, it takes `--pass-pipeline`, `--split-input-file`, `--verify-diagnostics`,
/// `--allow-unregistered-dialect`, the `--assume-*` promises, and the `--mlir-print-*` flags for the generic form, local
/// scope and locations. The output must read back. `--check-by-running` is passed over, since
/// only a tool has the interpreter.
pub fn run_with_flags(mut ctx: Context, name: &str, text: &str, arguments: &[&str]) -> Result<String, String> {
    let mut flags = Flags::default();
    for argument in arguments.iter().map(|argument| argument.trim_start_matches('-')) {
        match argument.split_once('=').unwrap_or((argument, "")) {
            ("allow-unregistered-dialect", _) => ctx.allow_unregistered_dialects = true,
            ("assume-no-index-wrap", _) => ctx.assume_no_index_wrap = true,
            ("assume-no-overlap", _) => ctx.assume_no_overlap = true,
            ("check-by-running", _) => {}
            ("mlir-print-debuginfo", _) => flags.print.debug_info = true,
            ("mlir-print-local-scope", _) => flags.print.local_scope = true,
            ("mlir-print-op-generic", _) => flags.print.generic = true,
            ("pass-pipeline", pipeline) => flags.pipeline = Some(pipeline),
            ("split-input-file", _) => flags.splits = true,
            ("verify-diagnostics", _) => flags.verifies_diagnostics = true,
            pass => flags.passes.push(pass),
        }
    }
    let ctx = Arc::new(ctx);
    let source = ctx.add_source(name, text.to_owned());
    let pipeline = flags.build_pipeline(&ctx).map_err(|error| error.render(&ctx, false))?;
    let (mut outputs, mut errors) = (Vec::new(), Vec::new());
    for part in split_input(text, flags.splits.then_some("// -----")) {
        let (output, diagnostics) = run_part(&ctx, source, part.clone(), &pipeline, flags.print);
        if flags.verifies_diagnostics {
            errors.extend(check_expected_diagnostics(&ctx, source, part, &diagnostics, true));
        } else if output.is_none() {
            errors.extend(diagnostics.into_iter().filter(|diagnostic| diagnostic.severity == Severity::Error));
        }
        outputs.push(output.unwrap_or_default());
    }
    if errors.is_empty() {
        Ok(outputs.join("// -----\n"))
    } else {
        Err(errors.iter().map(|error| error.render(&ctx, false)).collect())
    }
}

impl Flags<'_> {
    fn build_pipeline(&self, ctx: &Context) -> Result<Pipeline> {
        let mut pipeline = Pipeline::parse(ctx, self.pipeline.unwrap_or("builtin.module()"))?;
        for (name, options) in &self.passes {
            pipeline.add(ctx, name, options)?;
        }
        Ok(pipeline)
    }
}

fn run_part(
    ctx: &Arc<Context>,
    source: SourceId,
    part: Range<usize>,
    pipeline: &Pipeline,
    options: PrintOptions,
) -> (Option<String>, Vec<Diagnostic>) {
    let mut ir = Ir::new(ctx.clone());
    let outcome = ir.parse_source(source, part, true).and_then(|root| {
        purlin_ir::verify(&ir, root)?;
        pipeline.run(&mut ir, root, &mut ())?;
        let output = root.print(&ir, options).to_string();
        Ir::new(ctx.clone()).parse(&output).map(|_| output)
    });
    let mut diagnostics = ir.take_diagnostics();
    diagnostics.extend(outcome.as_ref().err().cloned());
    (outcome.ok(), diagnostics)
}
