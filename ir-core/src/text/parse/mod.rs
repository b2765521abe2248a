//! The parser.

mod affine;
mod attrs;
mod dialect;
mod elements;
mod location;
mod numbers;
mod resources;
mod state;
mod tokens;
mod types;

pub use affine::AffineOperandReader;
pub(crate) use location::TrailingLocation;
pub(crate) use state::BuiltinState;
pub use tokens::{ParseLists, Parser};
