//! The stock dialects and passes, gathered for `purlin-opt` and `purlin-run`.

mod bounds_probe;
mod chart;
pub mod npy;
mod probes;

use purlin_ir::Context;

/// A context with every stock dialect, model and pass.
pub fn context() -> Context {
    let mut ctx = Context::new();
    purlin_passes::register(&mut ctx);
    purlin_arith::register(&mut ctx);
    purlin_cf::register(&mut ctx);
    purlin_func::register(&mut ctx);
    purlin_index::register(&mut ctx);
    purlin_math::register(&mut ctx);
    purlin_vector::register(&mut ctx);
    purlin_scf::register(&mut ctx);
    purlin_linalg::register(&mut ctx);
    purlin_bufferization_ops::register(&mut ctx);
    purlin_loops::register(&mut ctx);
    purlin_interpreter::register(&mut ctx);
    purlin_bufferization::register(&mut ctx);
    ctx.register_pass(&chart::MEMORY_CHART);
    purlin_transform::register(&mut ctx);
    purlin_value_bounds::register(&mut ctx);
    probes::register(&mut ctx);
    ctx.register_pass(&bounds_probe::PASS);
    ctx
}
