//! Where passes that exist to show something send their text, since a library never prints by itself.

use std::io;

use crate::{Context, Diagnostic, Location, Result, Rewriter, Severity};

/// Where `mlir-opt` would show a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// On standard output, before the IR.
    Output,
    /// On standard error.
    Error,
}

pub(crate) type Sink = dyn Fn(Stream, &str) -> io::Result<()> + Send + Sync;

impl Context {
    /// Sends what is given to [`Rewriter::print`] to `sink`.
    pub fn print_to(&mut self, sink: impl Fn(Stream, &str) -> io::Result<()> + Send + Sync + 'static) {
        self.sink = Some(Box::new(sink));
    }
}

impl Rewriter<'_> {
    /// Shows text to the user. With no [sink](Context::print_to), it is [reported](Self::report) as a remark at `about`.
    pub fn print(&mut self, stream: Stream, about: Location, text: &str) -> Result {
        match &self.sink {
            Some(sink) => sink(stream, text).map_err(|error| Diagnostic::unlocated(format!("cannot print: {error}"))),
            None => {
                self.report(Diagnostic::new(Severity::Remark, about, text.trim_end()));
                Ok(())
            }
        }
    }
}
