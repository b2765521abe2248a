//! The wiring of `purlin-opt`, `purlin-run` and `purlin-compile`.

mod bounds_probe;
mod chart;
#[cfg(target_os = "linux")]
mod heap;
pub mod npy;
mod probes;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgMatches, Command};
#[cfg(target_os = "linux")]
pub use heap::Heap;
use purlin_driver::files::{Input, exit_code, show_located};
use purlin_ir::{Context, Ir, Op, Result};

/// [`purlin::context`], and the passes that only report.
pub fn context() -> Context {
    let mut ctx = purlin::context();
    ctx.register_pass(&chart::MEMORY_CHART);
    probes::register(&mut ctx);
    ctx.register_pass(&bounds_probe::PASS);
    ctx
}

/// The `main` of a tool that does one job on a verified module. The command has the input as its argument `file`, and may
/// have an `output`, which that must not be.
pub fn main(command: Command, job: fn(&Ir, Op, &ArgMatches) -> Result) -> ExitCode {
    let name = command.get_name().to_owned();
    let flags = match command.try_get_matches() {
        Ok(flags) => flags,
        Err(error) if error.print().is_ok() && !error.use_stderr() => return ExitCode::SUCCESS,
        Err(_) => return ExitCode::FAILURE,
    };
    let mut ir = Ir::new(context());
    let outcome = read(&mut ir, &flags).and_then(|module| job(&ir, module, &flags));
    exit_code(&name, outcome.map_or_else(|error| show_located(&ir, error), |()| Ok(true)))
}

fn read(ir: &mut Ir, flags: &ArgMatches) -> Result<Op> {
    let path = |name| flags.try_get_one::<PathBuf>(name).ok().flatten().map_or(Path::new("-"), PathBuf::as_path);
    let input = Input::open(ir, path("file"), path("output"))?;
    let module = input.parse(ir, 0..input.source.text(ir).len(), true)?;
    purlin_ir::verify(ir, module).map(|()| module)
}
