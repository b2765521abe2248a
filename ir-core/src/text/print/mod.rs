//! The printer.

mod aliases;
mod attrs;
mod elements;
mod location;
mod output;
mod resources;
mod state;
mod types;

pub use output::{PrintLists, PrintOptions, Printer, Text};
pub use resources::{ExternalResources, ExternalValue};
use state::BuiltinState;
