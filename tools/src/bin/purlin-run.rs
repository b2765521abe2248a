//! Runs a function of an MLIR file, on tensors or on memrefs, with no LLVM.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use purlin_driver::files::{Input, exit_code, show, show_located, tell, write_output};
use purlin_interfaces::{Function, Side};
use purlin_interpreter::{Budget, Data, Datum, Machine, Place};
use purlin_ir::{Diagnostic, Ir, Result, Type, did_you_mean, ensure};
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
        .arg(switch("stats", "Print steps, allocations, bytes copied and peak bytes to standard error"))
        .arg(switch("allow-leaks", "Warn of a buffer that is never freed, instead of failing"))
        .arg(limit("max-steps", "1000000000", "Stop after this many ops"))
        .arg(limit("max-elements", "67108864", "Stop when buffers, or one tensor, hold more elements"))
}

fn main() -> ExitCode {
    purlin_tools::use_huge_pages();
    let flags = match command().try_get_matches() {
        Ok(flags) => flags,
        Err(error) => {
            return if error.print().is_ok() && !error.use_stderr() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
        }
    };
    let mut ir = Ir::new(purlin_tools::context());
    let outcome = run(&mut ir, &flags).map_or_else(|error| show_located(&ir, error), |()| Ok(true));
    exit_code("purlin-run", outcome)
}

fn run(ir: &mut Ir, flags: &ArgMatches) -> Result {
    let input = Input::open(ir, flags.get_one::<PathBuf>("file").expect("has a default"), "-".as_ref())?;
    let root = input.parse(ir, 0..input.source.text(ir).len(), true)?;
    purlin_ir::verify(ir, root)?;
    let (ir, name) = (&*ir, flags.get_one::<String>("entry").expect("has a default"));
    let functions = Function::all_in(ir, root);
    let Some(&function) = functions.iter().find(|function| function.name(ir) == name && function.body(ir).is_some())
    else {
        purlin_ir::bail!(
            "there is no function @{name} to run{}",
            did_you_mean(name, functions.iter().map(|other| other.name(ir)))
        );
    };
    let [steps, elements] =
        ["max-steps", "max-elements"].map(|limit| *flags.get_one::<u64>(limit).expect("has a default"));
    let mut output = BufWriter::new(std::io::stdout());
    let mut machine = Machine::new(ir, function.op(), Budget { steps, elements });
    machine.print_to(&mut output);
    call(&mut machine, function, flags)?;
    let (steps, stats) = (machine.steps(), machine.stats());
    drop(machine);
    let _ = output.flush();
    if flags.get_flag("stats") {
        let (allocations, copied, peak) = (stats.allocations, stats.bytes_copied, stats.peak_bytes);
        tell(format_args!("steps: {steps}\nallocations: {allocations}\nbytes copied: {copied}\npeak bytes: {peak}\n"));
    }
    Ok(())
}

fn call(machine: &mut Machine, function: Function, flags: &ArgMatches) -> Result {
    let (ir, name) = (machine.ir, function.name(machine.ir));
    let given: Vec<&String> = flags.get_many("arg").into_iter().flatten().collect();
    let files: Vec<&PathBuf> = flags.get_many("result").into_iter().flatten().collect();
    let (argument_types, result_types) = (function.types(ir, Side::Arguments), function.types(ir, Side::Results));
    ensure!(
        given.len() == argument_types.len(),
        "@{name} takes {}, so it needs --arg {} times",
        ir.display_types(argument_types),
        argument_types.len()
    );
    ensure!(files.len() <= result_types.len(), "@{name} has only {} results for --result", result_types.len());
    let arguments = given.iter().zip(argument_types).map(|(text, ty)| {
        argument(machine, text, *ty).map_err(|error| Diagnostic::unlocated(format!("--arg {text}: {error}")))
    });
    let arguments = arguments.collect::<Result<Data>>()?;
    let results = machine.call(function, arguments.clone())?;
    for (position, (result, ty)) in results.iter().zip(result_types).enumerate() {
        let contents = machine.contents(result.clone())?;
        match files.get(position) {
            Some(path) => {
                npy::write(machine, &contents, *ty).and_then(|bytes| write_output(path, |out| out.write_all(&bytes)))?
            }
            None => machine.spell(&contents, *ty).and_then(|text| machine.print(&(text + "\n")))?,
        }
    }
    match machine.leak(&[arguments, results].concat()) {
        Some(mut leak) if flags.get_flag("allow-leaks") => {
            leak.severity = purlin_ir::Severity::Warning;
            show(ir, &leak);
            Ok(())
        }
        leak => leak.map_or(Ok(()), Err),
    }
}

fn argument(machine: &mut Machine, text: &str, ty: Type) -> Result<Datum> {
    let ir = machine.ir;
    if !text.ends_with(".npy") && ty.bit_width(ir).is_some() {
        // MLIR's floats need a point, which nobody should have to type.
        let spelled =
            text.parse::<f64>().ok().filter(|_| ty.is_float(ir)).map(|value| purlin_ir::Attr::float(ir, ty, value));
        let parsed =
            || purlin_ir::text::Parser::new(ir, ir.add_source("--arg", text.to_owned()), 0..text.len()).scalar(ty);
        return spelled.and_then(|value| value.as_scalar(ir)).map_or_else(parsed, Ok).map(Datum::from);
    }
    let bytes = std::fs::read(text).map_err(|error| Diagnostic::unlocated(error.to_string()))?;
    let contents = npy::read(ir, &bytes, ty)?;
    Ok(if ty.is_memref(ir) { machine.buffer_of(ty, &contents, Place::Foreign)? } else { contents })
}
