//! The stock dialects and passes, gathered for `purlin-opt` and `purlin-run`.
//!
//! ```
//! use purlin_ir::Ir;
//! use purlin_ir::pass::Pipeline;
//!
//! let mut ir = Ir::new(purlin_tools::context());
//! let module = ir.parse(
//!     "func.func @exp(%t: tensor<8xf32>) -> tensor<8xf32> {
//!        %r = math.exp %t : tensor<8xf32>
//!        return %r : tensor<8xf32>
//!      }",
//! )?;
//! Pipeline::parse(&ir, "builtin.module(tensors-to-buffers)")?.run(&mut ir, module, &mut ())?;
//! assert!(module.to_text(&ir).contains("@exp(%arg0: memref<8xf32>) -> memref<8xf32>"));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod bounds_probe;
mod chart;
mod heap;
pub mod npy;
mod probes;

pub use heap::use_huge_pages;
use purlin_ir::Context;

/// A context with every stock dialect, model and pass.
pub fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register_upstream_names(include_str!("upstream.txt"));
    purlin_passes::register(&mut ctx);
    purlin_arith::register(&mut ctx);
    purlin_cf::register(&mut ctx);
    purlin_func::register(&mut ctx);
    purlin_index::register(&mut ctx);
    purlin_math::register(&mut ctx);
    purlin_vector::register(&mut ctx);
    purlin_ml_program::register(&mut ctx);
    purlin_tm_tensor::register(&mut ctx);
    purlin_scf::register(&mut ctx);
    purlin_linalg::register(&mut ctx);
    purlin_bufferization_ops::register(&mut ctx);
    purlin_loops::register(&mut ctx);
    purlin_lowering::register(&mut ctx);
    purlin_polyhedral::register(&mut ctx);
    purlin_fusion::register(&mut ctx);
    purlin_interpreter::register(&mut ctx);
    purlin_bufferization::register(&mut ctx);
    ctx.register_pass(&chart::MEMORY_CHART);
    purlin_transform::register(&mut ctx);
    probes::register(&mut ctx);
    ctx.register_pass(&bounds_probe::PASS);
    ctx
}
