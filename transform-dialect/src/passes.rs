//! This crate's functions as passes.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use purlin_ir::pass::{PassDef, PassOptions, from_fn};
use purlin_ir::{Attr, Context, Diagnostic, Ir, Op, Result, Rewriter, SourceId, Type, bail, ensure};

use crate::marks::check_marks;
use crate::ops::NamedSequence;
use crate::{Entity, Script, check_uses, infer_effects};

/// The files that `--transform-preload-library` has read, for the interpreter passes that follow.
#[derive(Default)]
struct Libraries(Mutex<Vec<SourceId>>);

pub(crate) fn register(ctx: &mut Context) {
    ctx.extension_mut::<Libraries>();
    PASSES.iter().for_each(|pass| ctx.register_pass(pass));
}

#[derive(PassOptions)]
struct PreloadOptions {
    /// Files, or folders of .mlir files.
    transform_library_paths: Vec<PathBuf>,
}

static PASSES: [PassDef; 5] = [
    PassDef {
        name: "transform-interpreter",
        summary: "Apply a transform script to the IR",
        anchor: None,
        options: Invocation::DECLARED,
        build: |_, options| {
            let invocation: Invocation = options.read()?;
            from_fn(move |rw, op| invocation.run(rw, op))
        },
    },
    PassDef {
        name: "transform-preload-library",
        summary: "Read named sequences from other files, for --transform-interpreter",
        anchor: None,
        options: PreloadOptions::DECLARED,
        build: |_, options| {
            let PreloadOptions { transform_library_paths: paths } = options.read()?;
            from_fn(move |rw, _| paths.iter().try_for_each(|path| preload(rw, path)))
        },
    },
    PassDef {
        name: "transform-dialect-check-uses",
        summary: "Warn of handles that may be used after they are consumed",
        anchor: None,
        options: &[],
        build: |_, _| {
            from_fn(|rw, op| {
                check_uses(rw, op).into_iter().for_each(|warning| rw.report(warning));
                Ok(())
            })
        },
    },
    PassDef {
        name: "test-transform-dialect-erase-schedule",
        summary: "Erase the transform scripts",
        anchor: None,
        options: &[],
        build: |_, _| {
            from_fn(|rw, root| {
                erase_scripts(rw, root);
                Ok(())
            })
        },
    },
    PassDef {
        name: "transform-infer-effects",
        summary: "Mark each argument of a named sequence as consumed or only read",
        anchor: None,
        options: &[],
        build: |_, _| {
            from_fn(|rw, op| {
                infer_effects(rw, op);
                Ok(())
            })
        },
    },
];

/// Erases the transform ops in `root`.
fn erase_scripts(rw: &mut Rewriter, root: Op) {
    let is_script = |op: Op| op != root && op.name(rw).starts_with("transform.");
    let outermost = root.walk(rw).filter(|&op| is_script(op) && !op.parent_op(rw).is_some_and(is_script));
    outermost.collect::<Vec<_>>().into_iter().rev().for_each(|op| rw.erase_op(op));
}

fn libraries(ctx: &Context) -> MutexGuard<'_, Vec<SourceId>> {
    let libraries = ctx.extension::<Libraries>().expect("it is registered with the passes");
    libraries.0.lock().unwrap_or_else(PoisonError::into_inner)
}

fn preload(ctx: &Context, path: &Path) -> Result {
    let unreadable = |error| Diagnostic::unlocated(format!("cannot read the library '{}': {error}", path.display()));
    if path.is_dir() {
        let entries = path.read_dir().map_err(unreadable)?.flatten().map(|entry| entry.path());
        let mut files: Vec<_> =
            entries.filter(|file| file.is_file() && file.extension() == Some("mlir".as_ref())).collect();
        files.sort();
        return files.iter().try_for_each(|file| preload(ctx, file));
    }
    let (name, mut loaded) = (path.to_string_lossy(), libraries(ctx));
    if !loaded.iter().any(|source| source.name(ctx).as_str(ctx) == name) {
        loaded.push(ctx.add_source(&name, std::fs::read_to_string(path).map_err(unreadable)?));
    }
    Ok(())
}

/// The options of `--transform-interpreter`.
#[derive(PassOptions)]
struct Invocation {
    /// The named sequence to start with.
    #[option(name = "entry-point", default = "__transform_main")]
    entry: String,
    /// Transform the op that has this 'transform.target_tag'.
    #[option(name = "debug-payload-root-tag")]
    root_tag: String,
    /// The entry's other arguments: NAME for ops, ^NAME for their results, #1;2 for integers.
    #[option(name = "debug-bind-trailing-args")]
    arguments: Vec<String>,
    /// Accepted; the checks are cheap and always on.
    #[option(name = "disable-expensive-checks")]
    _disable_checks: bool,
}

impl Invocation {
    fn run(&self, rw: &mut Rewriter, op: Op) -> Result {
        let sources = libraries(rw).clone();
        let libraries: Vec<Op> = sources.into_iter().map(|source| rw.parse_module(source)).collect::<Result<_>>()?;
        for root in [op].into_iter().chain(libraries.iter().copied()) {
            check_marks(rw, root).into_iter().for_each(|warning| rw.report(warning));
        }
        let payload = self.payload(rw, op)?;
        let extra_arguments = self.arguments.iter().map(|text| argument(rw, payload, text)).collect::<Result<_>>()?;
        let script = Script { entry: self.entry(rw, op, &libraries)?, libraries, extra_arguments };
        let outcome = script.apply(rw, payload).map_err(|failure| failure.report(rw));
        script.libraries.into_iter().for_each(|library| rw.erase_op(library));
        outcome
    }

    fn entry(&self, ir: &Ir, op: Op, libraries: &[Op]) -> Result<Op> {
        let ops = [op].into_iter().chain(libraries.iter().copied()).flat_map(|root| root.walk(ir));
        let name = ir.name(&self.entry);
        match ops.filter(|op| op.is::<NamedSequence>(ir)).find(|op| op.symbol_name(ir) == Some(name)) {
            Some(entry) => Ok(entry),
            None => bail!("there is no 'transform.named_sequence @{}' to start with", self.entry),
        }
    }

    fn payload(&self, ir: &Ir, op: Op) -> Result<Op> {
        if self.root_tag.is_empty() {
            return Ok(op);
        }
        let tag = Attr::string(ir, &self.root_tag);
        let tagged: Vec<Op> = op.walk(ir).filter(|op| op.attr(ir, "transform.target_tag") == Some(tag)).collect();
        ensure!(tagged.len() == 1, "expected one op whose tag is '{}', found {}", self.root_tag, tagged.len());
        Ok(tagged[0])
    }
}

/// What one item of `debug-bind-trailing-args` stands for.
fn argument(ir: &Ir, payload: Op, text: &str) -> Result<Vec<Entity>> {
    if let Some(numbers) = text.strip_prefix('#') {
        let param = |number: &str| match number.parse() {
            Ok(number) => Ok(Attr::int(ir, Type::I64, number).into()),
            Err(_) => bail!("expected an integer in '{text}', found '{number}'"),
        };
        return numbers.split(';').map(param).collect();
    }
    let ops = payload.walk_post_order(ir).filter(|op| op.name(ir) == text.trim_start_matches('^'));
    Ok(if text.starts_with('^') {
        ops.flat_map(|op| op.results(ir)).map(|&result| result.into()).collect()
    } else {
        ops.map(Entity::Op).collect()
    })
}
