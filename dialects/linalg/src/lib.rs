//! The `linalg` dialect: loop nests over tensors or buffers, written as indexing maps and a scalar body.
//!
//! The named ops are rows of a table, and [`Structured`] sees all of them, and `linalg.generic`, in one way.

mod attrs;
mod body;
mod builders;
mod indexing;
mod models;
mod ops;
mod packing;
mod patterns;
mod structured;
mod syntax;
mod transforms;
mod verify;

pub use attrs::{Function, IteratorKind, TypeFn};
pub use builders::build_named;
pub use ops::*;
pub use packing::Packing;
use purlin_ir::Context;
pub use structured::{IndexingMaps, Structured, indexed_element, indexed_shape};
pub use transforms::{generalize, interchange};

/// Adds the dialect, its passes, and the dialects that it builds on, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("linalg") {
        return;
    }
    purlin_math::register(ctx);
    purlin_tensor::register(ctx);
    for def in [Function::DEF, IteratorKind::DEF, TypeFn::DEF] {
        ctx.register_enum(def);
    }
    ctx.register_ops(ops::structured::OPS);
    ctx.register_ops(ops::other::OPS);
    models::register(ctx);
    patterns::register(ctx);
    transforms::register(ctx);
}
