//! Compiles an MLIR file to an object file or to LLVM IR, and a C header.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use purlin::codegen::{LlvmOptions, Options, compile_to_llvm_ir, compile_to_object};
use purlin_driver::files::write_output;
use purlin_ir::{Ir, Op, Result, bail, ensure};

fn command() -> Command {
    let path = |name: &'static str| Arg::new(name).value_name("FILE").value_parser(value_parser!(PathBuf));
    let named = |name: &'static str, value: &'static str| Arg::new(name).long(name).value_name(value);
    Command::new("purlin-compile")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Compiles the public functions of an MLIR file for this machine. Link the output with -lm.")
        .arg(path("file").default_value("-").help("- for standard input"))
        .arg(path("output").short('o').required(true).help("The object file or the LLVM IR; - for standard output"))
        .arg(named("emit", "KIND").value_parser(["object", "llvm-ir"]).default_value("object").help("What to write"))
        .arg(path("header").long("header").help("The C header; by default the output's name with .h"))
        .arg(
            path("weights")
                .long("weights")
                .help("The large globals of LLVM IR; by default the output's name with .weights"),
        )
        .arg(
            named("vector-bits", "BITS")
                .value_parser(value_parser!(u32))
                .help("Write LLVM IR for any target with vectors this wide, and not for this processor"),
        )
        .arg(named("entry", "NAME").short('e').help("Compile only this function"))
}

#[cfg(target_os = "linux")]
#[global_allocator]
static HEAP: purlin_tools::Heap = purlin_tools::Heap::FOR_COMPILING;

fn main() -> ExitCode {
    purlin_tools::main(command(), compile)
}

fn compile(ir: &Ir, module: Op, flags: &ArgMatches) -> Result {
    let path = |name| flags.get_one::<PathBuf>(name).cloned();
    let output = path("output").expect("is required");
    // Nothing belongs beside a stream or a device.
    let is_file = output.as_os_str() != "-" && output.metadata().ok().is_none_or(|found| found.is_file());
    let beside = |extension| is_file.then(|| output.with_extension(extension));
    let header_file = path("header").or_else(|| beside("h"));
    // The assembler looks for a relative path from wherever it runs.
    let weights_file = path("weights").or_else(|| std::path::absolute(beside("weights")?).ok());
    let all = [Some(&output), header_file.as_ref(), weights_file.as_ref()];
    let mut places: Vec<_> = all.into_iter().flatten().filter_map(|file| std::path::absolute(file).ok()).collect();
    places.sort();
    ensure!(
        places.windows(2).all(|pair| pair[0] != pair[1]),
        "the output, the header and the weights each need a name of their own"
    );

    let mut options = Options::default();
    options.entry = flags.get_one("entry").cloned();
    let vector_bits = flags.get_one("vector-bits").copied();
    let (bytes, header) = if flags.get_one::<String>("emit").is_some_and(|kind| kind == "llvm-ir") {
        let llvm = LlvmOptions { weights_path: weights_file.clone().unwrap_or_default(), vector_bits };
        let compiled = compile_to_llvm_ir(ir, module, &options, &llvm)?;
        if !compiled.weights.is_empty() {
            let Some(file) = weights_file else { bail!("the module has large globals, so it needs --weights") };
            write_output(&file, |out| out.write_all(&compiled.weights))?;
        }
        (compiled.text.into_bytes(), compiled.header)
    } else {
        ensure!(vector_bits.is_none() && path("weights").is_none(), "--vector-bits and --weights need --emit=llvm-ir");
        let object = compile_to_object(ir, module, &options)?;
        (object.bytes, object.header)
    };
    write_output(&output, |out| out.write_all(&bytes))?;
    header_file.map_or(Ok(()), |file| write_output(&file, |out| out.write_all(header.as_bytes())))
}
