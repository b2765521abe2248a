//! The `linalg` dialect: loop nests over tensors or buffers, written as indexing maps and a scalar body.
//!
//! The named ops are rows of a table, and [`Structured`] sees all of them, and `linalg.generic`, in one way.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_linalg::{IteratorKind, Structured, generalize};
//!
//! let mut ctx = Context::new();
//! purlin_linalg::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "%a = tensor.empty() : tensor<4x8xf32>
//!      %x = tensor.empty() : tensor<8xf32>
//!      %y = tensor.empty() : tensor<4xf32>
//!      %r = linalg.matvec ins(%a, %x : tensor<4x8xf32>, tensor<8xf32>) outs(%y : tensor<4xf32>) -> tensor<4xf32>",
//! )?;
//!
//! let op: Structured = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! assert_eq!(op.iterators(&ir), [IteratorKind::Parallel, IteratorKind::Reduction]);
//! assert_eq!(op.static_extents(&ir)[..], [4, 8]);
//!
//! let generic = generalize(&mut ir.rewriter(), op);
//! assert!(generic.0.walk(&ir).any(|inner| inner.name(&ir) == "arith.mulf"));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod attrs;
mod body;
mod body_check;
mod bounds;
mod builders;
mod indexing;
mod models;
mod ops;
mod overlap;
mod packing;
mod patterns;
mod structured;
mod syntax;
mod transforms;
mod verify;

pub use attrs::{Function, IteratorKind, TypeFn};
pub use builders::build_named;
pub use ops::*;
pub use packing::Packing;
use purlin_ir::Context;
pub use structured::{IndexingMaps, Structured, indexed_element, indexed_shape};
pub use transforms::{elementwise_to_linalg, generalize, interchange};

/// Adds the dialect, its passes, and the dialects that it builds on, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("linalg") {
        return;
    }
    purlin_math::register(ctx);
    purlin_complex::register(ctx);
    purlin_tensor::register(ctx);
    for def in [Function::DEF, IteratorKind::DEF, TypeFn::DEF] {
        ctx.register_enum(def);
    }
    ctx.register_ops(ops::structured::OPS);
    ctx.register_ops(ops::other::OPS);
    bounds::register(ctx);
    models::register(ctx);
    patterns::register(ctx);
    transforms::register(ctx);
}
