//! The wiring of `purlin-opt`, `purlin-run` and `purlin-compile`.

mod bounds_probe;
mod chart;
#[cfg(target_os = "linux")]
mod heap;
pub mod npy;
mod probes;

use std::process::ExitCode;

#[cfg(target_os = "linux")]
pub use heap::Heap;
use purlin_ir::Context;

/// [`purlin::context`], and the passes that only report.
pub fn context() -> Context {
    let mut ctx = purlin::context();
    ctx.register_pass(&chart::MEMORY_CHART);
    probes::register(&mut ctx);
    ctx.register_pass(&bounds_probe::PASS);
    ctx
}

/// The flags of the command line. Help or an error has been shown if this gives an exit status instead.
pub fn read_flags(command: clap::Command) -> Result<clap::ArgMatches, ExitCode> {
    command.try_get_matches().map_err(|error| {
        if error.print().is_ok() && !error.use_stderr() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    })
}
