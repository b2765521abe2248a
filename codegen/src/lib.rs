//! Native code with no LLVM: compile a module, and call its functions with slices.
//!
//! ```
//! use purlin_codegen::{Array, Options, Program};
//! use purlin_ir::{Context, Ir};
//!
//! let mut ctx = Context::new();
//! purlin_codegen::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "func.func @square(%t: tensor<?xf32>) -> tensor<?xf32> {
//!        %r = arith.mulf %t, %t : tensor<?xf32>
//!        return %r : tensor<?xf32>
//!      }",
//! )?;
//!
//! let mut program = Program::compile(&ir, module, &Options::default())?;
//! let results = program.function("square")?.call(&mut [Array::new(&[3], &[1.0f32, 2.0, 3.0])])?;
//! assert_eq!(results[0].numbers::<f32>().unwrap(), [1.0, 4.0, 9.0]);
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! [`prepare`] fuses, bufferizes, adds checks and builds kernels, all as IR, and Cranelift compiles the result.
//! [`compile_to_object`] makes an object file of it instead, and [`compile_to_llvm_ir`] text for LLVM.
//!
//! A program cannot touch memory that is not its own: where it would, the call ends with an error.

#![allow(unsafe_code, reason = "it runs the code that it makes; `runtime/mod.rs` has the argument")]

mod array;
mod check;
mod checks;
mod emit;
mod indices;
mod llvm;
mod object;
mod prepare;
mod program;
mod runtime;
mod schedule;
mod target;

pub use array::{Array, Number};
pub use checks::insert_checks;
pub use llvm::{LlvmIr, LlvmOptions, compile_to_llvm_ir};
pub use object::{Object, compile_to_object};
pub use prepare::{Buffers, prepare};
pub use program::{NativeFunction, Program};
use purlin_ir::Context;
use purlin_ir::pass::{PassDef, from_fn};
use target::Target;

/// How to compile.
#[derive(Clone, Debug)]
pub struct Options {
    /// The one function that will be called, which may be private. By default every public one can be.
    pub entry: Option<String>,
    is_checked: bool,
    target: Target,
}

impl Default for Options {
    fn default() -> Self {
        Self { entry: None, is_checked: true, target: Target::default() }
    }
}

impl Options {
    /// Leaves out the tests of indices and sizes that value bounds cannot prove.
    ///
    /// # Safety
    ///
    /// No call of the program may then go out of bounds.
    pub unsafe fn unchecked(self) -> Self {
        Self { is_checked: false, ..self }
    }
}

static INSERT_CHECKS: PassDef = PassDef {
    name: "insert-checks",
    summary: "Assert that accesses, slices and structured ops on buffers are in bounds, where that is not proved",
    anchor: None,
    options: &[],
    build: |_, _| from_fn(insert_checks),
};

static PREPARE_FOR_NATIVE: PassDef = PassDef {
    name: "prepare-for-native",
    summary: "Lower a module to the kernels, branches and vectors that native code is emitted from",
    anchor: Some("builtin.module"),
    options: &[],
    build: |_, _| from_fn(|rw, module| prepare(rw, module, &Options::default()).map(drop)),
};

/// Registers the passes of this crate, and all that compiling needs.
pub fn register(ctx: &mut Context) {
    purlin_passes::register(ctx);
    purlin_index::register(ctx);
    purlin_lowering::register(ctx);
    purlin_fusion::register(ctx);
    purlin_polyhedral::register(ctx);
    purlin_bufferization::register(ctx);
    purlin_interpreter::register(ctx);
    purlin_interpreter::register_large_checker(ctx, check::NativeChecker);
    ctx.register_pass(&INSERT_CHECKS);
    ctx.register_pass(&PREPARE_FOR_NATIVE);
}
