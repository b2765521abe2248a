//! The parser.

mod affine;
mod attrs;
mod dialect;
mod draft;
mod elements;
mod file;
mod format;
mod gap;
mod location;
mod numbers;
mod op;
mod resources;
mod scopes;
mod state;
mod syntax;
mod tokens;
mod types;

pub use affine::AffineOperandReader;
pub use draft::Draft;
pub(crate) use gap::Gap;
pub(crate) use location::TrailingLocation;
pub use op::OpParser;
pub use scopes::OperandRef;
pub(crate) use state::BuiltinState;
pub use state::most_expanded_size;
pub use syntax::{Argument, OperandRefs};
pub use tokens::{ParseLists, Parser};
