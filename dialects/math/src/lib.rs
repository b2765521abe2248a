//! The `math` dialect: elementary functions on scalars, vectors and tensors.

mod ops;
mod semantics;

pub use ops::*;
use purlin_ir::Context;

/// Adds the dialect, and `arith`, to a context.
pub fn register(ctx: &mut Context) {
    if ctx.register_dialect("math") {
        purlin_arith::register(ctx);
        ctx.register_ops(OPS);
        semantics::register(ctx);
    }
}
