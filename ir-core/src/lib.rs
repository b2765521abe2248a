//! MLIR's IR in plain Rust: storage, types and attributes, text, the verifier, rewriting and the pass manager.
//!
//! A [`Context`] holds what is registered and interned. An [`Ir`] is the arena of one module, and [`Op`], [`Value`],
//! [`Block`] and [`Region`] are `Copy` handles into it. Reading takes the `&Ir`; every change goes through a
//! [`Rewriter`]. This page declares a dialect, reads some text, rewrites it and prints it.
//!
//! ```
//! use purlin_ir::constraint::{INT_LIKE, same};
//! use purlin_ir::{Context, Ir};
//!
//! purlin_ir::ops! {
//!     /// Reads a number from outside.
//!     op Input "calc.input" () -> (result: INT_LIKE) {
//!         format: "attr-dict `:` type($result)";
//!     }
//!     /// Flips the sign.
//!     op Negate "calc.negate" (input: INT_LIKE = same(result)) -> (result: INT_LIKE = same(input)) {
//!         traits: PURE;
//!         format: "$input attr-dict `:` type($result)";
//!     }
//! }
//!
//! let mut ctx = Context::new();
//! ctx.register_dialect("calc");
//! ctx.register_ops(OPS);
//! let mut ir = Ir::new(ctx);
//!
//! // The declarations give a parser and a verifier, whose errors have a place in the text.
//! let error = ir.parse("%x = calc.input : f32").unwrap_err();
//! assert!(error.render(&ir, false).starts_with("<text>:1:6: error: 'calc.input' op"));
//!
//! let module = ir.parse(
//!     "%x = calc.input : i32
//!      %y = calc.negate %x : i32
//!      %z = calc.negate %y : i32",
//! )?;
//!
//! // They also give typed views, with a getter for each part and a builder.
//! let outer: Negate = module.walk(&ir).filter_map(|op| op.cast(&ir)).last().unwrap();
//! let inner: Negate = outer.input(&ir).defined_by(&ir).unwrap();
//! let x = inner.input(&ir);
//!
//! let rw = &mut ir.rewriter();
//! rw.replace_op(outer.0, &[x]);
//! rw.erase_op(inner.0);
//! assert!(inner.0.is_erased(rw));
//!
//! purlin_ir::verify(&ir, module)?;
//! assert_eq!(module.to_text(&ir), "module {\n  %0 = calc.input : i32\n}\n");
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Declare ops, types and attributes | [`ops!`], [`types!`], [`enum_attr!`], [`constraint`], [`property`] |
//! | Write a syntax by hand | [`text::OpParser`], [`text::OpPrinter`] |
//! | Ask an op something, whatever its dialect | [`Interface`], [`Context::attach`], [`Op::model`] |
//! | Walk, and find symbols and dominators | [`Op::walk`], [`SymbolTables`], [`Dominance`] |
//! | Hear of changes | [`Rewriter::listen`] |
//! | Write and run passes, and keep analyses between them | [`pass`], [`Ir::analysis`] |
//! | Compute with constants and affine maps | [`number`], [`affine`] |

extern crate self as purlin_ir;

mod activity;
pub mod affine;
mod analysis;
pub mod builtin;
mod context;
mod diagnostic;
mod dominance;
mod entity;
mod intern;
mod limit;
mod model;
pub mod number;
mod op;
mod output;
mod parts;
pub mod pass;
mod registry;
mod render;
mod rewrite;
mod source;
mod stack;
mod storage;
mod symbol;
pub mod text;
mod threads;
mod upstream;
mod verify;

pub use activity::Activity;
pub use analysis::OpAnalysis;
#[doc(hidden)]
pub use bitflags;
pub use builtin::attrs::*;
pub use builtin::blob::*;
pub use builtin::elements::*;
pub use builtin::layout::*;
pub use builtin::location::*;
pub use builtin::parametric::*;
pub use builtin::types::*;
pub use context::{Context, Name};
pub use diagnostic::{Diagnostic, DiagnosticData, Result, Severity, did_you_mean};
pub use dominance::{Dominance, DominatorTree};
pub use entity::{Entity, EntitySet, SideTable};
pub use limit::Limit;
pub use model::Interface;
pub use op::*;
pub use output::Stream;
#[doc(hidden)]
pub use purlin_macros as __macros;
pub use registry::{AttrCheck, AttrHost, OpKind};
pub use rewrite::{Change, Listener, Mapping, OpState, Point, Rewriter};
pub use source::SourceId;
pub use stack::{MAX_NESTING, on_large_stack, with_stack};
pub use storage::{Block, Ir, Op, Owner, Region, Use, Value, Values, Visit, Walk};
pub use symbol::{SymbolTables, Visibility};
pub use verify::{Caches, verify, verify_each_function};
