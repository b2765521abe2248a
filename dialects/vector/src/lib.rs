//! The `vector` dialect: values of many lanes, their way to and from memory, masks, reductions and contractions.
//!
//! [`Rearranging::origin`] says what the ops that only move elements do. [`Transfer`] and [`LaneAccess`] are views of
//! the accesses to memory, and [`MaybeMasked`] is for rewriting an op that may be under a `vector.mask`.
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

mod attrs;
mod fold;
mod mask;
mod models;
mod ops;
mod rearranging;
mod syntax;
mod transfer;
mod types;
mod verify;
mod views;

pub use attrs::*;
pub use fold::{bitcast_row, vscale_multiple};
pub use mask::{MaybeMasked, build_mask, expected_mask_type, mask_bounds, uniform_mask};
pub use ops::*;
use purlin_ir::Context;
pub use rearranging::Rearranging;
pub use transfer::{Access, Transfer, transfer_mask_type};
pub use types::*;
pub use views::LaneAccess;

/// Adds the dialect, and those of the values that it reads and writes, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("vector") {
        return;
    }
    purlin_memref::register(ctx);
    purlin_tensor::register(ctx);
    [Punctuation::DEF, CombiningKind::DEF, IteratorType::DEF].into_iter().for_each(|def| ctx.register_enum(def));
    ctx.register_ops(OPS);
    models::register(ctx);
    fold::register(ctx);
}
