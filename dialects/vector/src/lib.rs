//! The ops of the `vector` dialect that move data between scalars, vectors, memrefs and tensors, and `vector.print`.
//!
//! The dialect's other ops pass through in the generic form, like those of an unknown dialect.
//!
//! ```
//! use purlin_ir::{Context, Ir, Op};
//! use purlin_interfaces::Subset;
//! use purlin_vector::Transfer;
//!
//! let mut ctx = Context::new();
//! purlin_vector::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "%rows = tensor.empty() : tensor<8x8xf32>
//!      %one = arith.constant 1 : index
//!      %pad = ub.poison : f32
//!      %v = vector.transfer_read %rows[%one, %one], %pad : tensor<8x8xf32>, vector<4xf32>",
//! )?;
//!
//! let read = Op::from(module.walk(&ir).find_map(|op| op.cast::<Transfer>(&ir)).unwrap());
//! let touched = read.require::<dyn Subset>(&ir)?.slice(&ir, read).unwrap();
//! assert_eq!(touched.sizes[..], [1.into(), 4.into()]);
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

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
