//! The `memref` dialect: buffers, accesses to them, and views of them.

mod atomic;
mod builders;
mod fold;
mod models;
mod ops;
mod patterns;
mod syntax;
pub mod types;
mod verify;
mod view_patterns;

pub use atomic::AtomicRmwKind;
pub use builders::{RESHAPES, given_size, uncast};
pub use fold::constant_contents;
pub use ops::*;
pub use patterns::absorb_memref_casts;
use purlin_ir::Context;
pub use syntax::{CacheKind, DmaParts, Locality, ReadOrWrite};

/// Adds the dialect, and those that it builds on, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("memref") {
        return;
    }
    purlin_arith::register(ctx);
    ctx.register_ops(OPS);
    models::register(ctx);
    fold::register(ctx);
    patterns::register(ctx);
    view_patterns::register(ctx);
}
