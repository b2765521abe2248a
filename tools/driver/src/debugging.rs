//! Aids for a pipeline that fails: reproducers, `--reduce` and `--verify-roundtrip`.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

use purlin_ir::pass::Pipeline;
use purlin_ir::text::{PrintOptions, Printer};
use purlin_ir::{Context, Diagnostic, Ir, Op, Result, bail, ensure};

use crate::flags::Flags;

/// The input of a pipeline with the pipeline after it, as `mlir-opt --run-reproducer` reads it too.
pub fn reproducer(ir: &Ir, root: Op, pipeline: &Pipeline) -> String {
    let quoted = Printer::to_text(ir, |printer| printer.string(pipeline.to_string()));
    let settings = format!("disable_threading: {},\n      verify_each: {}", !ir.use_threads, pipeline.verify_each);
    let section = format!("mlir_reproducer: {{\n      pipeline: {quoted},\n      {settings}\n    }}");
    format!("{}\n{{-#\n  external_resources: {{\n    {section}\n  }}\n#-}}\n", root.to_text(ir))
}

/// The pipeline that a reproducer names.
pub fn reproduced_pipeline(ctx: &Context, source: purlin_ir::SourceId) -> Result<Pipeline> {
    const KEY: &str = "pipeline:";
    let text = source.text(ctx);
    let Some(start) = text.rfind("mlir_reproducer").and_then(|at| Some(at + text[at..].find(KEY)? + KEY.len())) else {
        bail!("--run-reproducer needs an input with a 'mlir_reproducer' section that names a pipeline");
    };
    let pipeline = purlin_ir::text::Parser::new(ctx, source, start..text.len()).string()?;
    Pipeline::parse(ctx, pipeline.as_str(ctx))
}

/// Checks that the custom form, the generic form and the bytecode each read back as the same IR.
pub fn verify_roundtrip(ir: &Ir, root: Op) -> Result {
    let generic = PrintOptions { generic: true, ..PrintOptions::default() };
    let wanted = root.print(ir, generic).to_string();
    let mut bytes = Vec::new();
    purlin_bytecode::write(ir, root).write_to(&mut bytes).map_err(|error| Diagnostic::unlocated(error.to_string()))?;
    for (form, text) in
        [("custom form", Some(root.to_text(ir))), ("generic form", Some(wanted.clone())), ("bytecode", None)]
    {
        let mut other = Ir::new(ir.context().clone());
        let read = match text {
            Some(text) => {
                let length = text.len();
                other.parse_source(ir.add_source("<roundtrip>", text), 0..length, false)
            }
            None => purlin_bytecode::read(&mut other.rewriter(), "<roundtrip>", Arc::new(std::mem::take(&mut bytes))),
        };
        let copy = read.map_err(|error| root.error(ir, format!("does not read back from its {form}: {error}")))?;
        let found = copy.print(&other, generic).to_string();
        if let Some((old, new)) = wanted.lines().zip(found.lines()).find(|(old, new)| old != new) {
            return Err(root.error(ir, format!("changes in its {form}, from '{}' to '{}'", old.trim(), new.trim())));
        }
    }
    Ok(())
}

/// The smallest input that is found to fail as `root` does. Each candidate runs in a process of its own, so that a
/// crash is a failure like any other.
pub fn reduce(ir: &Ir, root: Op, flags: &Flags, pipeline: &Pipeline) -> Result<String> {
    let (arguments, text) = (flags.to_repeat(pipeline), root.to_text(ir));
    let run = |text: &str| failure_of(&arguments, text).map_err(|error| format!("cannot run this tool again: {error}"));
    let original = run(&text).map_err(Diagnostic::unlocated)?;
    ensure!(original.is_some(), "--reduce needs an input on which the passes fail");
    purlin_passes::reduce(ir.context(), &text, |candidate| run(candidate).is_ok_and(|failure| failure == original))
}

/// What the tool's first error says, apart from places, numbers and values; `None` if it succeeds.
fn failure_of(arguments: &[String], text: &str) -> std::io::Result<Option<String>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments).env_remove("RUST_LOG").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    child.stdin.take().map(|mut input| input.write_all(text.as_bytes())).transpose()?;
    let run = child.wait_with_output()?;
    let errors = String::from_utf8_lossy(&run.stderr);
    let message = errors.lines().find_map(|line| Some(line.split_once("error: ")?.1)).unwrap_or_default();
    let kind = message.split([':', ',']).next().unwrap_or_default();
    Ok((!run.status.success()).then(|| kind.replace(|c: char| c.is_ascii_digit(), "")))
}
