//! Compiles an MLIR file to an object file and a C header, with no LLVM.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use purlin::codegen::{Options, compile_to_object};
use purlin_driver::files::{Input, exit_code, show_located, write_output};
use purlin_ir::{Ir, Result, ensure};

fn command() -> Command {
    let path = |name: &'static str| Arg::new(name).value_name("FILE").value_parser(value_parser!(PathBuf));
    Command::new("purlin-compile")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Compiles the public functions of an MLIR file for this machine. Link the object file with -lm.")
        .arg(path("file").default_value("-").help("- for standard input"))
        .arg(path("output").short('o').required(true).help("The object file"))
        .arg(path("header").long("header").help("The C header; by default the object file's name with .h"))
        .arg(Arg::new("entry").short('e').long("entry").value_name("NAME").help("Compile only this function"))
}

#[cfg(target_os = "linux")]
#[global_allocator]
static HEAP: purlin_tools::Heap = purlin_tools::Heap::FOR_COMPILING;

fn main() -> ExitCode {
    let flags = match purlin_tools::read_flags(command()) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let mut ir = Ir::new(purlin_tools::context());
    let outcome = compile(&mut ir, &flags).map_or_else(|error| show_located(&ir, error), |()| Ok(true));
    exit_code("purlin-compile", outcome)
}

fn compile(ir: &mut Ir, flags: &ArgMatches) -> Result {
    let path = |name| flags.get_one::<PathBuf>(name);
    let (file, output) = (path("file").expect("has a default"), path("output").expect("is required"));
    let header = path("header").cloned().unwrap_or_else(|| output.with_extension("h"));
    ensure!(header != *output, "the header needs another name than the object file");
    let input = Input::open(ir, file, output)?;
    let module = input.parse(ir, 0..input.source.text(ir).len(), true)?;
    purlin_ir::verify(ir, module)?;
    let mut options = Options::default();
    options.entry = flags.get_one("entry").cloned();
    let object = compile_to_object(ir, module, &options)?;
    write_output(output, |out| out.write_all(&object.bytes))?;
    write_output(&header, |out| out.write_all(object.header.as_bytes()))
}
