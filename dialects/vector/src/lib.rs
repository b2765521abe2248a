//! The ops of the `vector` dialect that move data between scalars, vectors, memrefs and tensors, and `vector.print`.
//!
//! The dialect's other ops pass through in the generic form, like those of an unknown dialect.

mod fold;
mod memory;
mod models;
mod ops;
mod transfer;

pub use ops::*;
use purlin_ir::Context;
pub use transfer::Transfer;

/// Adds the dialect, and those of the values that it reads and writes, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("vector") {
        return;
    }
    purlin_memref::register(ctx);
    purlin_tensor::register(ctx);
    ctx.allow_unknown_ops("vector");
    [Punctuation::DEF, CombiningKind::DEF, IteratorType::DEF].into_iter().for_each(|def| ctx.register_enum(def));
    ctx.register_ops(OPS);
    models::register(ctx);
    fold::register(ctx);
    memory::register(ctx);
}
