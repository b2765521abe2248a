//! The `complex` dialect: arithmetic on complex numbers.
//!
//! ```
//! use purlin_complex::{Constant, Mul, constant_parts};
//! use purlin_ir::{Context, Ir};
//!
//! let mut ctx = Context::new();
//! purlin_complex::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse("%i = complex.constant [0.0, 1.0] : complex<f64>")?;
//!
//! let i: Constant = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! let rw = &mut ir.rewriter();
//! rw.after(i.0);
//! let square = Mul::build(rw, i.result(rw), i.result(rw));
//! let square = purlin_interfaces::folded(rw, square).constant(rw).unwrap();
//! assert_eq!(constant_parts(rw, square).unwrap().map(|part| part.to_f64()), [-1.0, 0.0]);
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod fold;
mod number;
mod ops;

pub use number::{constant_parts, exact_result, part_type};
pub use ops::*;
use purlin_ir::Context;

/// Adds the dialect, and `arith`, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("complex") {
        return;
    }
    purlin_arith::register(ctx);
    ctx.register_attr(&number::NUMBER);
    ctx.register_ops(OPS);
    fold::register(ctx);
}
