//! Runs MLIR, to say what it means and to catch what it must not do.
//!
//! A [`Machine`] calls a function on [`Datum`]s. Tensors are values, and memrefs are strided views of real
//! allocations, so the machine sees each access out of bounds, use after free, double free, leak, write to a constant,
//! use of undefined data and race. [`Checker`] runs a module before and after each pass, and compares.
//!
//! An op runs through its model of [`Execute`]. Constants, ops with a `ScalarFunction`, branches and calls need none.

mod check;
mod datum;
mod evaluate;
mod foreign;
mod machine;
mod memory;
mod models;
mod print;
mod race;
mod shaped;

pub use check::{CheckOptions, Checker};
pub use datum::{Array, Data, Datum, View};
pub use foreign::Event;
pub use machine::{Budget, Execute, Exit, Machine, Run, Sight, Stop};
pub use memory::{Place, Stats};
pub use shaped::for_each_index;

/// Attaches the models of the enabled stock dialects, and registers those dialects.
pub fn register(ctx: &mut purlin_ir::Context) {
    models::register(ctx);
}
