//! One run: read, then parse, verify, transform and print each part of the input, then write.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use purlin_filetest::{check_expected_diagnostics, split_input};
use purlin_ir::pass::{Observer, Pipeline, Streamed};
use purlin_ir::text::{PrintOptions, Text};
use purlin_ir::{Context, Ir, Op, Result, bail};

use crate::debugging;
use crate::files::{Input, show, show_located, tell, write_output};
use crate::flags::Flags;
use crate::instruments::Instruments;

const MODULE: &str = "builtin.module";

/// What one part of the input became.
enum Output {
    Text(Text),
    Bytecode(purlin_bytecode::Bytecode),
    Reduced(String),
}

/// Whether the run succeeded. Errors that have a place in the input have been shown.
pub fn run(ctx: Arc<Context>, flags: &Flags) -> Result<bool> {
    if flags.is_set("show-dialects") {
        let dialects: Vec<_> = ctx.dialects().collect();
        return write_output(Path::new("-"), |out| writeln!(out, "Available Dialects: {}", dialects.join(",")))
            .map(|()| true);
    }
    let mut pipeline = flags.pipeline(&ctx, MODULE)?;
    let mut instruments = Instruments::new(flags);
    let input = match Input::open(&ctx, flags.path("input"), flags.path("o")) {
        Ok(input) => input,
        Err(error) => return show_located(&ctx, error),
    };
    let source = input.source;
    if flags.is_set("run-reproducer") {
        pipeline = debugging::reproduced_pipeline(&ctx, source)?;
    }
    if flags.is_set("dump-pass-pipeline") {
        tell(format_args!("{pipeline}\n"));
    }
    let marker = flags.text("split-input-file").filter(|marker| !marker.is_empty());
    let (mut outputs, mut succeeded, mut last_arena) = (Vec::new(), true, None);
    for part in split_input(source.text(&ctx), marker) {
        let mut ir = Ir::new(ctx.clone());
        let outcome = process(&mut ir, &input, part.clone(), flags, &pipeline, &mut instruments);
        let mut diagnostics = ir.take_diagnostics();
        diagnostics.extend(outcome.as_ref().err().cloned());
        if let Some(level) = flags.text("verify-diagnostics") {
            diagnostics = check_expected_diagnostics(&ctx, source, part, &diagnostics, level == "all");
            succeeded &= diagnostics.is_empty();
        } else {
            succeeded &= outcome.is_ok();
        }
        diagnostics.iter().for_each(|diagnostic| show(&ctx, diagnostic));
        outputs.push(outcome.ok());
        last_arena = Some(ir);
    }
    // FileCheck tests read the good parts of a run that fails, but a file is never replaced by half a result.
    if succeeded || flags.path("o") == Path::new("-") {
        write_output(flags.path("o"), |out| write_parts(out, &outputs, marker, flags.print_options()))?;
    }
    instruments.finished("write");
    instruments.report();
    // The process ends now, which is quicker than taking the module apart.
    std::mem::forget((ctx, last_arena));
    Ok(succeeded)
}

fn process(
    ir: &mut Ir,
    input: &Input,
    part: Range<usize>,
    flags: &Flags,
    pipeline: &Pipeline,
    instruments: &mut Instruments,
) -> Result<Output> {
    let root = if input.is_text() && may_stream(flags, instruments) {
        match pipeline.stream(ir, input.source, part, flags.print_options())? {
            Streamed::Printed(text) => return Ok(Output::Text(text)),
            Streamed::Parsed(root) => root,
        }
    } else {
        input.parse(ir, part, !flags.is_set("no-implicit-module"))?
    };
    input.release(ir, root);
    instruments.finished("read and parse");
    let mut errors = purlin_ir::verify_each_function(ir, root);
    if let Some(last) = errors.pop() {
        errors.into_iter().for_each(|error| ir.rewriter().report(error));
        return Err(last);
    }
    instruments.finished("verify the input");
    let other = (root.name(ir) != MODULE).then(|| flags.pipeline(ir, root.name(ir))).transpose()?;
    let pipeline = other.as_ref().unwrap_or(pipeline);
    if flags.is_set("verify-roundtrip") {
        debugging::verify_roundtrip(ir, root)?;
    }
    if flags.is_set("reduce") {
        return debugging::reduce(ir, root, flags, pipeline).map(Output::Reduced);
    }
    run_keeping_reproducer(ir, root, flags, pipeline, instruments)?;
    if !pipeline.verify_each {
        // Custom printers rely on valid ops.
        purlin_ir::verify(ir, root)?;
    }
    let output = if flags.is_set("emit-bytecode") {
        Output::Bytecode(purlin_bytecode::write(ir, root))
    } else {
        Output::Text(root.print(ir, flags.print_options()))
    };
    instruments.finished("print");
    Ok(output)
}

/// Whether the flags ask for nothing but the text that the passes make of the input.
fn may_stream(flags: &Flags, instruments: &Instruments) -> bool {
    let needs_whole = ["no-implicit-module", "verify-roundtrip", "reduce", "emit-bytecode"];
    !instruments.needs_every_run()
        && !needs_whole.into_iter().any(|flag| flags.is_set(flag))
        && flags.text("mlir-pass-pipeline-crash-reproducer").is_none()
        && !crate::trace::is_wanted(flags)
}

/// The reproducer is written first, so that it is also there after a crash, and removed if all goes well.
fn run_keeping_reproducer(
    ir: &mut Ir,
    root: Op,
    flags: &Flags,
    pipeline: &Pipeline,
    instruments: &mut Instruments,
) -> Result {
    let Some(path) = flags.text("mlir-pass-pipeline-crash-reproducer").map(Path::new) else {
        return instruments.run(pipeline, ir, root);
    };
    let text = debugging::reproducer(ir, root, pipeline);
    let write = || write_output(path, |out| out.write_all(text.as_bytes()));
    // A file that is there already must outlast a run that succeeds.
    let is_written_first = !path.exists() && path != Path::new("-");
    if is_written_first {
        write()?;
    }
    let location = root.location(ir);
    match instruments.run(pipeline, ir, root) {
        Ok(()) if is_written_first => {
            std::fs::remove_file(path).or_else(|error| bail!("cannot remove {}: {error}", path.display()))
        }
        Ok(()) => Ok(()),
        Err(error) => write().and(Err(error.with_note(location, format!("a reproducer is in {}", path.display())))),
    }
}

/// A part that failed leaves only its marker.
fn write_parts(
    mut out: &mut dyn Write,
    parts: &[Option<Output>],
    marker: Option<&str>,
    options: PrintOptions,
) -> io::Result<()> {
    for (position, part) in parts.iter().enumerate() {
        if let Some(marker) = marker.filter(|_| position > 0) {
            writeln!(out, "{marker}")?;
        }
        let text = match part {
            Some(Output::Text(text)) => text,
            Some(Output::Bytecode(bytecode)) => {
                bytecode.write_to(out)?;
                continue;
            }
            Some(Output::Reduced(text)) => {
                out.write_all(text.as_bytes())?;
                continue;
            }
            None => continue,
        };
        text.write_to(&mut out)?;
        if !options.local_scope {
            writeln!(out)?;
        }
    }
    Ok(())
}
