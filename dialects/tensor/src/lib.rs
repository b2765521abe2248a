//! The `tensor` dialect: creating tensors, taking them apart, and changing their shape.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_interfaces::{Mixed, size_of};
//! use purlin_tensor::ExtractSlice;
//!
//! let mut ctx = Context::new();
//! purlin_tensor::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "%n = unrealized_conversion_cast to index
//!      %whole = tensor.empty(%n) : tensor<?x8xf32>
//!      %part = tensor.extract_slice %whole[0, 2] [%n, 4] [1, 1] : tensor<?x8xf32> to tensor<?x4xf32>",
//! )?;
//!
//! let part: ExtractSlice = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! let sizes = part.slice(&ir).sizes;
//! assert!(matches!(sizes[..], [Mixed::Dynamic(_), Mixed::Static(4)]));
//!
//! // Asking for a size builds a `tensor.dim` only where nothing else gives it.
//! let rw = &mut ir.rewriter();
//! rw.after(part.0);
//! assert_eq!(size_of(rw, part.result(rw), 1), Mixed::Static(4));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod bounds;
mod builders;
mod fold;
mod models;
mod ops;
mod patterns;
mod resolve_dims;
pub mod types;
mod verify;

pub use builders::{Insertion, RESHAPES, more_static_source};
pub use ops::*;
pub use patterns::absorb_tensor_casts;
use purlin_ir::Context;
pub use resolve_dims::{add_dim_resolution, skip_size_keeping_ops};

/// Adds the dialect, and those that it builds on, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("tensor") {
        return;
    }
    purlin_affine::register(ctx);
    purlin_memref::register(ctx);
    ctx.register_ops(OPS);
    bounds::register(ctx);
    models::register(ctx);
    fold::register(ctx);
    patterns::register(ctx);
    ctx.register_pass(&resolve_dims::PASS);
    ctx.register_pass(&resolve_dims::RANKED_PASS);
}
