//! Runs MLIR, to say what it means and to catch what it must not do.
//!
//! A [`Machine`] calls a function on [`Datum`]s. Tensors are values, and memrefs are strided views of real
//! allocations, so the machine sees each access out of bounds, use after free, double free, leak, write to a constant,
//! use of undefined data and race. [`Checker`] runs a module before and after each pass, and compares.
//!
//! ```
//! use purlin_interfaces::Function;
//! use purlin_interpreter::{Budget, Datum, Machine, Stop};
//! use purlin_ir::{Context, Ir};
//!
//! let mut ctx = Context::new();
//! purlin_interpreter::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "func.func @prime(%i: index) {
//!        %primes = arith.constant dense<[2, 3, 5]> : tensor<3xi32>
//!        %prime = tensor.extract %primes[%i] : tensor<3xi32>
//!        vector.print %prime : i32
//!        return
//!      }",
//! )?;
//! let function = Function::all_in(&ir, module)[0];
//!
//! let mut machine = Machine::new(&ir, module, Budget { steps: 1000, elements: 1000 });
//! machine.call(function, vec![Datum::index(2)].into())?;
//! assert_eq!(machine.printed(), "5\n");
//!
//! let Err(Stop::Undefined(error)) = machine.call(function, vec![Datum::index(3)].into()) else { panic!() };
//! assert_eq!(error.message, "'tensor.extract' op is out of bounds: index [3], sizes [3]");
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! An op runs through its model of [`Execute`]. Constants, ops with a `ScalarFunction`, branches and calls need none.

mod check;
mod datum;
mod evaluate;
mod foreign;
mod host;
mod invent;
mod machine;
mod memory;
mod models;
mod print;
mod race;
mod regroup;
mod shaped;
mod stop;
mod values;

pub use check::{CheckOptions, Checker, LargeChecker, Recording, Verdict, register_large_checker};
pub use datum::{Array, Data, Datum, View};
pub use host::{CustomValue, Inputs, MakeUp, register_host_function};
pub use machine::{Budget, Execute, Exit, Machine, Observation};
pub use memory::{Place, Stats};
#[cfg(feature = "vector")]
pub use models::print_ending;
pub use print::memref_separator;
pub use shaped::for_each_index;
pub use stop::{Run, Stop};

/// Attaches the models of the enabled stock dialects, and registers those dialects.
pub fn register(ctx: &mut purlin_ir::Context) {
    models::register(ctx);
}
