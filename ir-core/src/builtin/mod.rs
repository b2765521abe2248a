//! The builtin dialect: types, attributes, locations and two ops.

pub(crate) mod attrs;
pub(crate) mod blob;
pub(crate) mod elements;
pub(crate) mod layout;
pub(crate) mod location;
pub(crate) mod parametric;
pub(crate) mod types;

mod named;
mod ops;

pub use ops::{Module, UnrealizedConversionCast};

pub(crate) fn register(ctx: &mut crate::Context) {
    ctx.register_dialect("builtin");
    ctx.register_ops(&[&crate::UNREGISTERED]);
    ctx.register_ops(ops::OPS);
}
