//! The parser.

mod affine;
mod state;
mod tokens;

pub use affine::AffineOperandReader;
pub(crate) use state::BuiltinState;
pub use tokens::{ParseLists, Parser};
