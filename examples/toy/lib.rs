//! A compiler for arithmetic modulo a small number. `docs/tutorial.md` walks through it.
//!
//! It writes no parser, printer, pass driver, solver or bufferizer: each module gives the ops a few models, and
//! Purlin's layers do the rest.

mod buffers;
mod control;
pub mod dialect;
mod execute;
mod folds;
mod lower;
pub mod residues;
mod unroll;

use purlin::prelude::*;

/// A context that has the toy dialect, the stock ones, and their passes.
pub fn context() -> Context {
    let mut ctx = purlin::context();
    dialect::register(&mut ctx);
    folds::register(&mut ctx);
    control::register(&mut ctx);
    residues::register(&mut ctx);
    buffers::register(&mut ctx);
    unroll::register(&mut ctx);
    execute::register(&mut ctx);
    ctx.register_pass(&lower::LOWER);
    ctx
}
