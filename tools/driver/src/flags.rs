//! The flags. Passes come from the registry and keep their order; `clap` reads the rest.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use purlin_interpreter::CheckOptions;
use purlin_ir::pass::{PassDef, Pipeline};
use purlin_ir::text::PrintOptions;
use purlin_ir::{Context, Diagnostic, Limit, Result, bail, did_you_mean, ensure};

use crate::files::write_output;

/// Flags that are on or off: name, default and help.
const SWITCHES: &[(&str, bool, &str)] = &[
    ("allow-unregistered-dialect", false, "Let ops, types and attributes of unknown dialects pass through"),
    ("no-implicit-module", false, "Do not put the input's ops in a module"),
    ("verify-each", true, "Verify the IR after each pass"),
    ("check-by-running", false, "Run each function before and after each pass, and fail if it changes"),
    ("assume-no-overlap", false, "Promise that memref arguments overlap neither each other nor themselves"),
    ("assume-no-index-wrap", false, "Promise that arithmetic on indices never wraps"),
    ("emit-bytecode", false, "Write MLIR bytecode instead of text"),
    ("mlir-print-op-generic", false, "Print ops in the generic form"),
    ("mlir-print-local-scope", false, "Print no aliases"),
    ("mlir-print-debuginfo", false, "Print locations"),
    ("mlir-print-ir-before-all", false, "Print the IR to standard error before each pass"),
    ("mlir-print-ir-after-all", false, "Print the IR to standard error after each pass"),
    ("mlir-print-ir-after-change", false, "Print the IR after a pass only if the pass changed it"),
    ("mlir-print-ir-after-failure", false, "Print the IR after a pass if the pass failed"),
    ("mlir-print-ir-module-scope", false, "Print the whole module around a pass, and not only its op"),
    ("dump-pass-pipeline", false, "Show the pipeline on standard error"),
    ("verify-roundtrip", false, "Check that the input reads back the same from its text and its bytecode"),
    ("run-reproducer", false, "Run the pipeline that the input, a reproducer, names"),
    ("reduce", false, "Write the smallest input that is found to fail in the same way"),
    ("debug", false, "Trace everything to standard error"),
    ("mlir-timing", false, "Show the time that each step took"),
    ("mlir-pass-statistics", false, "Show what each pass counted"),
    ("mlir-disable-threading", false, "Use one thread"),
    ("show-dialects", false, "List the registered dialects"),
];

/// The files of arguments that name each other. Past it, the arguments are refused.
const ARGUMENT_FILES: Limit = Limit::new("argument-files", 16);

pub struct Flags {
    matches: ArgMatches,
    passes: Vec<(&'static PassDef, String)>,
}

fn command(name: &'static str) -> Command {
    let valued = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let optional = |name, value, implied: &'static str, help| {
        valued(name, value, help).num_args(0..=1).require_equals(true).default_missing_value(implied)
    };
    let passes = |name, help| valued(name, "PASSES", help).value_delimiter(',').action(ArgAction::Append);
    let switches = SWITCHES.iter().map(|&(name, default, help)| {
        let switch = optional(name, "BOOL", "true", help).value_parser(clap::builder::BoolishValueParser::new());
        switch
            .default_value(if default { "true" } else { "false" })
            .hide_default_value(!default)
            .hide_possible_values(true)
    });
    let path = |name, help| {
        Arg::new(name).value_name("FILE").default_value("-").value_parser(value_parser!(PathBuf)).help(help)
    };
    Command::new(name)
        .version(env!("CARGO_PKG_VERSION"))
        .about("Reads MLIR text, runs passes on it and prints it. Flags take one dash or two, and @FILE stands for the words in a file.")
        .override_usage(format!("{name} [FILE] [--PASS[=OPTIONS]]... [OPTIONS]"))
        .args_override_self(true)
        .arg(path("input", "The input; - for standard input"))
        .arg(path("o", "The output; - for standard output").short('o'))
        .arg(valued("pass-pipeline", "PIPELINE", "Passes as text, such as builtin.module(func.func(cse))").short('p'))
        .arg(optional("split-input-file", "MARKER", "// -----", "Treat the parts between markers as separate inputs"))
        .arg(
            optional("verify-diagnostics", "LEVEL", "all", "Check diagnostics against the input's expected-* comments")
                .value_parser(["all", "only-expected"]),
        )
        .arg(
            valued("mlir-elide-elementsattrs-if-larger", "COUNT", "Leave out constants with more elements")
                .value_parser(value_parser!(u64)),
        )
        .arg(
            valued("check-budget", "STEPS", "The ops that --check-by-running may interpret; native code gets 1000 instructions for each")
                .value_parser(value_parser!(u64)),
        )
        .arg(valued("mlir-pass-pipeline-crash-reproducer", "FILE", "If the pipeline fails, write it and its input here"))
        .arg(valued("debug-only", "NAMES", crate::trace::HELP).value_delimiter(',').action(ArgAction::Append))
        .arg(passes("mlir-print-ir-before", "Print the IR to standard error before these passes"))
        .arg(passes("mlir-print-ir-after", "Print the IR to standard error after these passes"))
        .args(switches)
}

fn pass_help(ctx: &Context) -> String {
    let mut passes = ctx.passes().to_vec();
    passes.sort_by_key(|pass| pass.name);
    let mut help = "Passes, which run in the order given. Options go in one argument: --PASS=\"a=1 b\"\n".to_owned();
    for pass in passes {
        let _ = writeln!(help, "  --{}\n          {}", pass.name, pass.summary);
        for option in pass.options {
            let _ = writeln!(help, "            {:<40} {}", format!("{}={}", option.name, option.default), option.help);
        }
    }
    help
}

/// The arguments with each `@file` replaced by the words in that file, which are split as a shell would.
fn expand_files(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    let mut pending: Vec<(OsString, usize)> = arguments.map(|argument| (argument, 0)).collect();
    pending.reverse();
    while let Some((argument, depth)) = pending.pop() {
        // An input may be named so too, and then is no file once the sign is taken off.
        let path = argument.to_str().and_then(|text| text.strip_prefix('@')).filter(|_| !Path::new(&argument).exists());
        let Some(path) = path.filter(|_| expanded.last().is_some_and(|last| last != "-o")) else {
            expanded.push(argument);
            continue;
        };
        ensure!(ARGUMENT_FILES.allows(depth + 1), "@{path} includes itself");
        let text = std::fs::read_to_string(path).or_else(|error| bail!("cannot read @{path}: {error}"))?;
        let Some(words) = shlex::split(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n")) else {
            bail!("@{path} has a quote that does not close");
        };
        pending.extend(words.into_iter().rev().map(|word| (word.into(), depth + 1)));
    }
    Ok(expanded)
}

impl Flags {
    /// The arguments that run the same passes under the same settings on standard input, and only say whether they fail.
    pub fn to_repeat(&self, pipeline: &Pipeline) -> Vec<String> {
        let kept = [
            "allow-unregistered-dialect",
            "assume-no-index-wrap",
            "assume-no-overlap",
            "check-by-running",
            "verify-each",
        ];
        let switches = kept.into_iter().map(|switch| format!("--{switch}={}", self.is_set(switch)));
        let budget = format!("--check-budget={}", self.check_options().steps);
        switches.chain([budget, format!("--pass-pipeline={pipeline}")]).collect()
    }

    /// `None` if the arguments asked for help or for the version, which has been printed.
    pub fn parse(tool: &'static str, ctx: &Context, arguments: impl Iterator<Item = OsString>) -> Result<Option<Self>> {
        let mut command = command(tool);
        let (mut passes, mut others) = (Vec::new(), Vec::<OsString>::new());
        for argument in expand_files(arguments)? {
            let is_value = others.last().is_none_or(|last| last == "-o");
            let flag = argument
                .to_str()
                .filter(|text| text.starts_with('-') && !is_value)
                .map(|text| text.trim_start_matches('-'));
            let (name, value) = flag.map_or(("", ""), |flag| flag.split_once('=').unwrap_or((flag, "")));
            let own = || command.get_arguments().filter_map(Arg::get_long).chain(["help", "version"]);
            match (ctx.find_pass(name), flag) {
                (Some(pass), _) => passes.push((pass, value.to_owned())),
                (None, Some(flag)) if name.len() == 1 => others.push(format!("-{flag}").into()),
                (None, Some(flag)) if own().any(|known| known == name) => others.push(format!("--{flag}").into()),
                (None, Some(_)) if !name.is_empty() => {
                    ensure!(!ctx.is_upstream_name(name), "{}", ctx.unknown_pass_message(name));
                    let hint = did_you_mean(name, own().chain(ctx.passes().iter().map(|pass| pass.name)));
                    bail!("there is no flag or pass '--{name}'{hint}");
                }
                _ => others.push(argument),
            }
        }
        if others.iter().any(|argument| argument == "--help" || argument == "-h") {
            command = command.after_help(pass_help(ctx));
        }
        match command.try_get_matches_from(others) {
            Ok(matches) => Ok(Some(Self { matches, passes })),
            Err(error) if error.use_stderr() => {
                Err(Diagnostic::unlocated(error.to_string().trim_start_matches("error: ").trim_end()))
            }
            Err(help) => write_output(Path::new("-"), |out| write!(out, "{help}")).map(|()| None),
        }
    }

    pub fn is_set(&self, switch: &str) -> bool {
        self.matches.get_one::<bool>(switch).is_some_and(|on| *on)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.matches.get_one::<String>(name).map(String::as_str)
    }

    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.matches.get_many::<String>(name).into_iter().flatten().map(String::as_str)
    }

    pub fn path(&self, name: &str) -> &Path {
        self.matches.get_one::<PathBuf>(name).expect("paths have a default")
    }

    pub fn check_options(&self) -> CheckOptions {
        let usual = CheckOptions::default();
        CheckOptions { steps: self.matches.get_one("check-budget").copied().unwrap_or(usual.steps), ..usual }
    }

    pub fn print_options(&self) -> PrintOptions {
        PrintOptions {
            generic: self.is_set("mlir-print-op-generic"),
            local_scope: self.is_set("mlir-print-local-scope"),
            debug_info: self.is_set("mlir-print-debuginfo"),
            elide_elements_above: self.matches.get_one("mlir-elide-elementsattrs-if-larger").copied(),
        }
    }

    /// The passes to run on a top-level op of this name.
    pub fn pipeline(&self, ctx: &Context, root: &str) -> Result<Pipeline> {
        let mut pipeline = match self.text("pass-pipeline") {
            Some(text) => {
                ensure!(self.passes.is_empty(), "--pass-pipeline cannot be combined with --{}", self.passes[0].0.name);
                Pipeline::parse(ctx, text)?
            }
            None => Pipeline::new(Some(root)),
        };
        self.passes.iter().try_for_each(|(pass, options)| pipeline.add_def(ctx, pass, options))?;
        for name in self.list("mlir-print-ir-before").chain(self.list("mlir-print-ir-after")) {
            let hint = || did_you_mean(name, ctx.passes().iter().map(|pass| pass.name));
            ensure!(ctx.find_pass(name).is_some(), "there is no pass '{name}' to print the IR around{}", hint());
        }
        pipeline.verify_each = self.is_set("verify-each");
        Ok(pipeline)
    }
}
