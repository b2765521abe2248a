//! The printer.

mod output;
mod state;

pub use output::{PrintLists, PrintOptions, Printer, Text};
use state::BuiltinState;
