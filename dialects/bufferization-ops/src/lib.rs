//! The ops of the `bufferization` dialect, which stand between tensors and buffers. The passes that create and remove
//! them are in `purlin-bufferization`.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_bufferization_ops::ToBuffer;
//!
//! let mut ctx = Context::new();
//! purlin_bufferization_ops::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "%buffer = memref.alloc() : memref<4xf32>
//!      %tensor = bufferization.to_tensor %buffer : memref<4xf32> to tensor<4xf32>
//!      %again = bufferization.to_buffer %tensor : tensor<4xf32> to memref<4xf32>",
//! )?;
//!
//! let again: ToBuffer = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! let source = purlin_interfaces::folded(&mut ir.rewriter(), again);
//! assert_eq!(source.defining_op(&ir).unwrap().name(&ir), "memref.alloc");
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod bounds;
mod conversions;
mod frees;
mod marks;
mod models;
mod ops;

pub use ops::*;
use purlin_ir::Context;
use purlin_passes::PatternSet;

/// Adds the dialect, and those that it builds on, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("bufferization") {
        return;
    }
    purlin_tensor::register(ctx);
    ctx.register_ops(OPS);
    bounds::register(ctx);
    ctx.register_attr_check("bufferization", marks::verify);
    models::register(ctx);
    PatternSet::register_canonical(ctx, conversions::add_patterns);
    PatternSet::register_canonical(ctx, frees::add_patterns);
}
