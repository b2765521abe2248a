//! The `tensor` dialect: creating tensors, taking them apart, and changing their shape.

mod builders;
mod fold;
mod models;
mod ops;
mod patterns;
mod resolve_dims;
pub mod types;
mod verify;

pub use builders::{Insertion, RESHAPES, more_static_source};
pub use ops::*;
pub use patterns::absorb_tensor_casts;
use purlin_ir::Context;

/// Adds the dialect, and those that it builds on, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("tensor") {
        return;
    }
    purlin_affine::register(ctx);
    ctx.register_ops(OPS);
    models::register(ctx);
    fold::register(ctx);
    patterns::register(ctx);
    ctx.register_pass(&resolve_dims::PASS);
}
