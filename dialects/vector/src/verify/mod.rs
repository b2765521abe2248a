//! The checks that the ops' declarations cannot express.

pub(crate) mod arithmetic;
pub(crate) mod memory;
pub(crate) mod rearranging;
