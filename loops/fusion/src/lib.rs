//! Fusion of linalg ops on tensors.
//!
//! [`optimize_tensors`] is the whole job, to run before bufferization:
//!
//! ```
//! use purlin_ir::{Context, Ir};
//!
//! let mut ctx = Context::new();
//! purlin_fusion::register(&mut ctx);
//! purlin_func::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "func.func @swish(%x: tensor<64xf32>) -> tensor<64xf32> {
//!        %gate = math.tanh %x : tensor<64xf32>
//!        %y = arith.mulf %x, %gate : tensor<64xf32>
//!        return %y : tensor<64xf32>
//!      }",
//! )?;
//!
//! purlin_fusion::optimize_tensors(&mut ir.rewriter(), module)?;
//! assert_eq!(module.to_text(&ir).matches("linalg.generic").count(), 1);
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! The passes that have MLIR's names are sets of patterns, which the `add_*` functions give to other drivers.

mod constants;
mod elementwise;
mod empty;
mod expansion;
mod nest;
mod operands;
mod optimize;
mod passes;
mod reshape;
mod specialize;
mod subsets;
mod unit_dims;

pub use elementwise::{can_fuse, fuse_producer};
pub use empty::add_empty_folds;
pub use operands::{add_scalar_inlining, add_unused_operand_removal};
pub use optimize::{fuse_tensors, is_contraction, optimize_tensors};
pub use passes::{add_elementwise_fusion, add_pad_decomposition};
pub use specialize::specialize;
pub use subsets::add_subset_folds;
pub use unit_dims::{RankReduction, add_unit_dim_cleanup, add_unit_dim_removal};

/// Registers the passes of this crate, and the dialects that they build.
pub fn register(ctx: &mut purlin_ir::Context) {
    purlin_tiling::register(ctx);
    purlin_vector::register(ctx);
    passes::PASSES.iter().for_each(|pass| ctx.register_pass(pass));
}
