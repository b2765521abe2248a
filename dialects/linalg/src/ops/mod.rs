//! The ops' declarations.

pub(crate) mod other;
pub(crate) mod structured;

pub use other::{Index, Pack, Softmax, Unpack, Yield};
pub use structured::*;
