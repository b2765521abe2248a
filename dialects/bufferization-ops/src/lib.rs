//! The ops of the `bufferization` dialect, which stand between tensors and buffers. The passes that create and remove
//! them are in `purlin-bufferization`.

mod conversions;
mod frees;
mod models;
mod ops;

pub use conversions::cast_or_copy;
pub use frees::add_dealloc_patterns;
pub use ops::*;
use purlin_interfaces::PatternSet;
use purlin_ir::Context;

/// Adds the dialect, and those that it builds on, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("bufferization") {
        return;
    }
    purlin_tensor::register(ctx);
    ctx.register_ops(OPS);
    models::register(ctx);
    PatternSet::register_canonical(ctx, conversions::add_patterns);
    PatternSet::register_canonical(ctx, frees::add_patterns);
}
