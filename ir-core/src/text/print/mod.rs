//! The printer.

mod aliases;
mod attrs;
mod elements;
mod format;
mod location;
mod names;
mod op;
mod output;
mod resources;
mod state;
mod syntax;
mod types;

pub use op::{OpPrinter, RegionStyle};
pub use output::{PrintLists, PrintOptions, Printer, Text};
pub use resources::{ExternalResources, ExternalValue};
use state::BuiltinState;
