//! The wiring of `purlin-opt` and `purlin-run`.

mod bounds_probe;
mod chart;
mod heap;
pub mod npy;
mod probes;

pub use heap::use_huge_pages;
use purlin_ir::Context;

/// [`purlin::context`], and the passes that only report.
pub fn context() -> Context {
    let mut ctx = purlin::context();
    ctx.register_pass(&chart::MEMORY_CHART);
    probes::register(&mut ctx);
    ctx.register_pass(&bounds_probe::PASS);
    ctx
}
