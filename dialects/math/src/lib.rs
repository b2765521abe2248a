//! The `math` dialect: elementary functions on scalars, vectors and tensors.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_math::Sqrt;
//!
//! let mut ctx = Context::new();
//! purlin_math::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "%nine = arith.constant 9.0 : f64
//!      %root = math.sqrt %nine : f64",
//! )?;
//!
//! let root: Sqrt = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! let value = purlin_interfaces::folded(&mut ir.rewriter(), root);
//! assert_eq!(value.constant(&ir).and_then(|constant| constant.as_float(&ir)).unwrap().to_f64(), 3.0);
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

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
