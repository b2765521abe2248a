//! The stock analyses of values.

mod block_liveness;
mod constants;
mod liveness;
mod ranges;

pub use block_liveness::BlockLiveness;
pub use constants::{Constant, ConstantPropagation};
pub use liveness::Liveness;
pub use ranges::IntRanges;
