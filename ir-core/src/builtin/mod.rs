//! The builtin dialect: types, attributes, locations and two ops.

pub(crate) mod attrs;
pub(crate) mod elements;
pub(crate) mod layout;
pub(crate) mod location;
pub(crate) mod parametric;
pub(crate) mod types;

pub(crate) fn register(_: &mut crate::Context) {}
