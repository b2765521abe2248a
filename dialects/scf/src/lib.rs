//! The `scf` dialect: loops and conditionals whose bodies are regions.
//!
//! ```
//! use purlin_ir::{Context, Ir, Values};
//! use purlin_arith::Constant;
//! use purlin_interfaces::LoopLike;
//! use purlin_scf::For;
//!
//! let mut ctx = Context::new();
//! purlin_scf::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse("module {}")?;
//!
//! let rw = &mut ir.rewriter();
//! rw.at_end(module.region(rw, 0).entry(rw));
//! let bounds = [0, 10, 4].map(|bound| Constant::index(rw, bound));
//! // The closure builds the body from the induction variable and the carried values, and gives what it yields.
//! let last = For::create(rw, bounds, &bounds[..1], |_, variable, _| Values::from_slice(&[variable]));
//!
//! purlin_ir::verify(&ir, module)?;
//! assert_eq!(last.0.require::<dyn LoopLike>(&ir)?.trip_count(&ir, last.0), Some(3));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod bounds;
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
        bounds::register(ctx);
        models::register(ctx);
        patterns::register(ctx);
    }
}
