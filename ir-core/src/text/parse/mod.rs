//! The parser.

mod state;
mod tokens;

pub(crate) use state::BuiltinState;
pub use tokens::{ParseLists, Parser};
