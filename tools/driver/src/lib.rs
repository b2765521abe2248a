//! The command line of `mlir-opt`, for any context.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let ctx = purlin_ir::Context::new();
//!     // Register your dialects and passes here.
//!     purlin_driver::main("my-opt", ctx)
//! }
//! ```

mod debugging;
pub mod files;
mod flags;
mod input;
mod instruments;
mod job;
mod output;
mod progress;
mod system;
mod trace;

use std::process::ExitCode;

use purlin_ir::Context;
use system::is_memory_rationed;

/// Runs the tool on the process's arguments. It prints what the flags ask for, and its errors to standard error.
pub fn main(name: &'static str, mut ctx: Context) -> ExitCode {
    let outcome = flags::Flags::parse(name, &ctx, std::env::args_os()).and_then(|flags| match flags {
        Some(flags) => {
            ctx.allow_unregistered_dialects = flags.is_set("allow-unregistered-dialect");
            trace::start(&flags)?;
            // The events of several threads would be mixed up.
            ctx.use_threads =
                !trace::is_wanted(&flags) && !flags.is_set("mlir-disable-threading") && !is_memory_rationed();
            ctx.assume_no_overlap = flags.is_set("assume-no-overlap");
            ctx.assume_no_index_wrap = flags.is_set("assume-no-index-wrap");
            ctx.print_to(files::print);
            let ctx = ctx.into();
            trace::explain_panics(&ctx);
            job::run(ctx, &flags)
        }
        None => Ok(true),
    });
    files::exit_code(name, outcome)
}
