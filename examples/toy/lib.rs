//! A compiler for arithmetic modulo a small number. `docs/tutorial.md` walks through it.
//!
//! It writes no parser, printer, pass driver, solver or bufferizer: each module gives the ops a few models, and
//! Purlin's layers do the rest.

mod buffers;
mod control;
pub mod dialect;
mod execute;
mod folds;
pub mod residues;
mod unroll;

use purlin_ir::Context;

/// A context that has the toy dialect, the stock ones that it works with, and their passes.
pub fn context() -> Context {
    let mut ctx = Context::new();
    purlin_passes::register(&mut ctx);
    purlin_bufferization::register(&mut ctx);
    purlin_transform::register(&mut ctx);
    purlin_interpreter::register(&mut ctx);

    dialect::register(&mut ctx);
    folds::register(&mut ctx);
    control::register(&mut ctx);
    residues::register(&mut ctx);
    buffers::register(&mut ctx);
    unroll::register(&mut ctx);
    execute::register(&mut ctx);
    ctx
}
