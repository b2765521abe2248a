//! Reading the input, writing the output, and talking to the user.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use purlin_ir::{Context, Diagnostic, Result, Stream};

pub use crate::input::Input;
pub use crate::output::write_output;

/// Writes to standard error. If nobody reads it, there is nobody to tell.
pub fn tell(text: impl std::fmt::Display) {
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}

/// Shows what a pass prints. A closed pipe is not the pass's failure.
pub(crate) fn print(stream: Stream, text: &str) -> io::Result<()> {
    let written = match stream {
        Stream::Output => io::stdout().write_all(text.as_bytes()),
        Stream::Error => io::stderr().write_all(text.as_bytes()),
    };
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Shows a diagnostic on standard error, in colour on a terminal.
pub fn show(ctx: &Context, diagnostic: &Diagnostic) {
    tell(diagnostic.render(ctx, io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none()));
}

/// Shows an error that has a place in the input, and makes it the failure that [`exit_code`] takes as shown.
pub fn show_located(ctx: &Context, error: Diagnostic) -> Result<bool> {
    if error.location.is_none() {
        return Err(error);
    }
    show(ctx, &error);
    Ok(false)
}

/// The status for a run that succeeded, failed after showing why, or has an error with no place in the input.
pub fn exit_code(tool: &str, outcome: Result<bool>) -> ExitCode {
    let succeeded = outcome.unwrap_or_else(|error| {
        tell(format_args!("{tool}: error: {error}\n"));
        false
    });
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
