//! MLIR's bytecode: [`read`] takes any version up to that of MLIR 22, which is the one that [`write()`] gives.
//!
//! An op's encoding follows from its declaration, so every dialect has one. The bytes of constants are never copied:
//! those that are read stay in the file, and those that are written go straight to the output.
//!
//! ```
//! use std::sync::Arc;
//!
//! use purlin_ir::{Context, Ir};
//!
//! let mut ir = Ir::new(Context::new());
//! let module = ir.parse("module @model attributes {model.weights = dense<[1.5, 2.5]> : tensor<2xf32>} {}")?;
//! let bytes = purlin_bytecode::write(&ir, module).to_vec();
//! assert!(purlin_bytecode::is_bytecode(&bytes));
//!
//! let copy = purlin_bytecode::read(&mut ir.rewriter(), "model.mlirbc", Arc::new(bytes))?;
//! assert_eq!(copy.to_text(&ir), module.to_text(&ir));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod format;
mod read;
mod use_order;
mod write;

pub use format::is_bytecode;
pub use read::{read, read_module};
pub use write::{Bytecode, write};
