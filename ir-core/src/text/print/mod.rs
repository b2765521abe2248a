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
mod runs;
mod state;
mod syntax;
mod types;

pub use op::{OpPrinter, RegionStyle};
pub use output::{PrintLists, PrintOptions, Printer, Text};
pub use resources::{ExternalResources, ExternalValue};
pub(crate) use runs::PrintedRun;
use state::BuiltinState;
