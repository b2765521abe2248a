//! The stock dialects and passes, gathered for `purlin-opt` and `purlin-run`.

mod probes;

use purlin_ir::Context;

/// A context with every stock dialect, model and pass.
pub fn context() -> Context {
    let mut ctx = Context::new();
    purlin_passes::register(&mut ctx);
    probes::register(&mut ctx);
    ctx
}
