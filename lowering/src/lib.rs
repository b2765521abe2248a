//! Lowerings of each stock dialect to the ones below it.
//!
//! ```
//! use purlin_ir::pass::Pipeline;
//! use purlin_ir::{Context, Ir};
//!
//! let mut ctx = Context::new();
//! purlin_lowering::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "func.func @clear(%buffer: memref<8xf32>, %zero: f32) {
//!        linalg.fill ins(%zero : f32) outs(%buffer : memref<8xf32>)
//!        return
//!      }",
//! )?;
//!
//! let pipeline = Pipeline::parse(&ir, "builtin.module(convert-linalg-to-loops, convert-scf-to-cf)")?;
//! pipeline.run(&mut ir, module, &mut ())?;
//! assert!(module.to_text(&ir).contains("cf.cond_br"));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod affine;
mod linalg;
mod scf;

pub use affine::{expand_expr, expand_map, expand_to_arith, lower_affine};
pub use linalg::{LoopKind, structured_to_loops};
pub use scf::lower_to_branches;

/// Registers the passes of this crate, and the dialects that they read and build.
pub fn register(ctx: &mut purlin_ir::Context) {
    purlin_func::register(ctx);
    purlin_linalg::register(ctx);
    purlin_scf::register(ctx);
    purlin_vector::register(ctx);
    for pass in [
        &affine::LOWER_AFFINE,
        &affine::digits::TO_AFFINE,
        &affine::digits::TO_ARITH,
        &linalg::CONVERT_LINALG_TO_AFFINE_LOOPS,
        &linalg::CONVERT_LINALG_TO_LOOPS,
        &scf::CONVERT_SCF_TO_CF,
    ] {
        ctx.register_pass(pass);
    }
}
