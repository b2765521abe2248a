//! The `scf` dialect: loops and conditionals whose bodies are regions.

mod build;
mod models;
mod ops;
mod patterns;
mod syntax;
mod verify;

pub use ops::*;
pub use patterns::{promote_forall, promote_parallel};
use purlin_ir::Context;

/// Adds the dialect, and those that its canonical forms use, to a context.
pub fn register(ctx: &mut Context) {
    if ctx.register_dialect("scf") {
        purlin_cf::register(ctx);
        purlin_tensor::register(ctx);
        ctx.register_ops(OPS);
        models::register(ctx);
        patterns::register(ctx);
    }
}
