//! Runs a function of an MLIR file, on tensors or on memrefs, with no LLVM.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use purlin::codegen::{Array, Options, Program};
use purlin_driver::files::{show, tell, write_output};
use purlin_interfaces::{Function, Side};
use purlin_interpreter::{Budget, Data, Machine, Place, Stop};
use purlin_ir::{Diagnostic, Ir, Op, Result, Type, did_you_mean, ensure};
use purlin_tools::npy;

fn command() -> Command {
    let valued = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue);
    let limit = |name, default: &'static str, help| {
        valued(name, "COUNT", help).default_value(default).value_parser(value_parser!(u64))
    };
    Command::new("purlin-run")
        .version(env!("CARGO_PKG_VERSION"))
        .about(
            "Runs a function of an MLIR file, and stops at anything undefined. Results that go to no file are printed.",
        )
        .arg(
            Arg::new("file")
                .value_name("FILE")
                .default_value("-")
                .value_parser(value_parser!(PathBuf))
                .help("- for standard input"),
        )
        .arg(valued("entry", "NAME", "The function to run").short('e').default_value("main"))
        .arg(
            valued("arg", "VALUE", "The next argument: a .npy file or a number")
                .action(ArgAction::Append)
                .allow_negative_numbers(true),
        )
        .arg(
            valued("result", "FILE.npy", "Where the next result goes")
                .action(ArgAction::Append)
                .value_parser(value_parser!(PathBuf)),
        )
        .arg(switch("native", "Compile to machine code and run that, instead of interpreting"))
        .arg(switch("unchecked", "Leave out the tests of indices and sizes that are not proved").requires("native"))
        .arg(
            valued("repeat", "COUNT", "Call the function this often")
                .default_value("1")
                .value_parser(value_parser!(u64).range(1..)),
        )
        .arg(switch(
            "stats",
            "Print steps, allocations, bytes copied and peak bytes, or native times, to standard error",
        ))
        .arg(switch("allow-leaks", "Warn of a buffer that is never freed, instead of failing"))
        .arg(limit("max-steps", "1000000000", "Stop after this many ops"))
        .arg(limit("max-elements", "67108864", "Stop when buffers, or one tensor, hold more elements"))
}

#[cfg(target_os = "linux")]
#[global_allocator]
static HEAP: purlin_tools::Heap = purlin_tools::Heap::FOR_RUNNING;

fn main() -> ExitCode {
    purlin_tools::main(command(), run)
}

fn run(ir: &Ir, root: Op, flags: &ArgMatches) -> Result {
    let name = flags.get_one::<String>("entry").expect("has a default");
    let functions = Function::all_in(ir, root);
    let Some(&function) = functions.iter().find(|function| function.name(ir) == name && function.body(ir).is_some())
    else {
        purlin_ir::bail!(
            "there is no function @{name} to run{}",
            did_you_mean(name, functions.iter().map(|other| other.name(ir)))
        );
    };
    let files = flags.get_many::<PathBuf>("result").map_or(0, Iterator::count);
    let results = function.types(ir, Side::Results).len();
    ensure!(files <= results, "@{name} has only {results} results for --result");
    let arguments = arguments(ir, function, flags)?;
    if flags.get_flag("native") {
        run_natively(ir, root, function, &arguments, flags)
    } else {
        interpret(ir, function, &arguments, flags)
    }
}

fn count(flags: &ArgMatches, name: &str) -> u64 {
    *flags.get_one(name).expect("has a default")
}

fn interpret(ir: &Ir, function: Function, arguments: &[Array], flags: &ArgMatches) -> Result {
    let budget = Budget { steps: count(flags, "max-steps"), elements: count(flags, "max-elements") };
    let mut output = BufWriter::new(std::io::stdout());
    for remaining in (0..count(flags, "repeat")).rev() {
        let mut machine = Machine::new(ir, function.op(), budget);
        machine.print_to(&mut output);
        let mut data = Data::new();
        for (array, &ty) in arguments.iter().zip(function.types(ir, Side::Arguments)) {
            let contents = array.to_datum(ir, ty)?;
            data.push(if ty.is_memref(ir) { machine.buffer_of(ty, &contents, Place::Foreign)? } else { contents });
        }
        let results = machine.call(function, data.clone()).map_err(|stop| match stop {
            Stop::OverBudget(error) | Stop::TooLarge(error) => {
                error.with_note(function.op().location(ir), "--native has no budget")
            }
            other => other.into(),
        })?;
        if remaining > 0 {
            continue;
        }
        for (position, (result, &ty)) in results.iter().zip(function.types(ir, Side::Results)).enumerate() {
            let contents = machine.contents(result.clone())?;
            if let Some(path) = result_file(flags, position) {
                machine.require_numbers(&contents)?;
                save(ir, &Array::from_datum(ir, ty, &contents), ty, path)?;
            } else {
                let text = machine.spell(&contents, ty)?;
                machine.print(&(text + "\n"))?;
            }
        }
        match machine.leak(&[data, results].concat()) {
            Some(mut leak) if flags.get_flag("allow-leaks") => {
                leak.severity = purlin_ir::Severity::Warning;
                show(ir, &leak);
            }
            leak => leak.map_or(Ok(()), Err)?,
        }
        if flags.get_flag("stats") {
            let (steps, stats) = (machine.steps(), machine.stats());
            let (allocations, copied, peak) = (stats.allocations, stats.bytes_copied, stats.peak_bytes);
            tell(format_args!(
                "steps: {steps}\nallocations: {allocations}\nbytes copied: {copied}\npeak bytes: {peak}\n"
            ));
        }
    }
    Ok(())
}

fn run_natively(ir: &Ir, root: Op, function: Function, arguments: &[Array], flags: &ArgMatches) -> Result {
    let (name, mut options, start) = (function.name(ir), Options::default(), Instant::now());
    options.entry = Some(name.to_owned());
    if flags.get_flag("unchecked") {
        // SAFETY: the flag is the user's promise.
        #[allow(unsafe_code, reason = "the user has asked for it")]
        (options = unsafe { options.unchecked() });
    }
    let mut program = Program::compile(ir, root, &options)?;
    program.print_to(BufWriter::new(std::io::stdout()));
    let (compiling, mut fastest, mut results) = (start.elapsed(), Duration::MAX, Vec::new());
    for _ in 0..count(flags, "repeat") {
        let start = Instant::now();
        results = program.function(name)?.call(&mut arguments.iter().map(Array::shared).collect::<Vec<_>>())?;
        fastest = fastest.min(start.elapsed());
    }
    for (position, (result, &ty)) in results.iter().zip(function.types(ir, Side::Results)).enumerate() {
        if let Some(path) = result_file(flags, position) {
            save(ir, result, ty, path)?;
        } else {
            let mut machine = Machine::new(ir, function.op(), Budget { steps: u64::MAX, elements: u64::MAX });
            let _ = writeln!(std::io::stdout(), "{}", machine.spell(&result.to_datum(ir, ty)?, ty)?);
        }
    }
    if flags.get_flag("stats") {
        tell(format_args!("compiling: {compiling:.2?}\nfastest call: {fastest:.2?}\n"));
    }
    // Freeing the weights would only delay the exit.
    std::mem::forget(program);
    Ok(())
}

fn result_file(flags: &ArgMatches, position: usize) -> Option<&PathBuf> {
    flags.get_many("result")?.nth(position)
}

fn save(ir: &Ir, result: &Array, ty: Type, path: &Path) -> Result {
    let bytes = npy::write(ir, result, ty)?;
    write_output(path, |out| out.write_all(&bytes))
}

fn arguments(ir: &Ir, function: Function, flags: &ArgMatches) -> Result<Vec<Array<'static>>> {
    let (given, types): (Vec<&String>, _) =
        (flags.get_many("arg").into_iter().flatten().collect(), function.types(ir, Side::Arguments));
    ensure!(
        given.len() == types.len(),
        "@{} takes {}, so it needs --arg {} times",
        function.name(ir),
        ir.display_types(types),
        types.len()
    );
    let read = |(text, ty): (&&String, &Type)| {
        argument(ir, text, *ty).map_err(|error| Diagnostic::unlocated(format!("--arg {text}: {error}")))
    };
    given.iter().zip(types).map(read).collect()
}

fn argument(ir: &Ir, text: &str, ty: Type) -> Result<Array<'static>> {
    if !text.ends_with(".npy") && ty.bit_width(ir).is_some() {
        // MLIR's floats need a point, which nobody should have to type.
        let spelled =
            text.parse::<f64>().ok().filter(|_| ty.is_float(ir)).map(|value| purlin_ir::Attr::float(ir, ty, value));
        let parsed =
            || purlin_ir::text::Parser::new(ir, ir.add_source("--arg", text.to_owned()), 0..text.len()).scalar(ty);
        let number = spelled.and_then(|value| value.as_scalar(ir)).map_or_else(parsed, Ok)?;
        return Ok(Array::from_datum(ir, ty, &number.into()));
    }
    let bytes = std::fs::read(text).map_err(|error| Diagnostic::unlocated(error.to_string()))?;
    npy::read(ir, &bytes, ty)
}
