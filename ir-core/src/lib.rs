//! The core IR.

extern crate self as purlin_ir;

pub mod affine;
pub mod builtin;
mod context;
mod diagnostic;
mod dominance;
mod entity;
mod intern;
pub mod number;
mod op;
pub mod pass;
mod registry;
mod rewrite;
mod source;
mod stack;
mod storage;
mod symbol;
pub mod text;
mod threads;
mod verify;

#[doc(hidden)]
pub use bitflags;
pub use builtin::attrs::*;
pub use builtin::elements::*;
pub use builtin::layout::*;
pub use builtin::location::*;
pub use builtin::parametric::*;
pub use builtin::types::*;
pub use context::{Context, Name};
pub use diagnostic::{Diagnostic, DiagnosticData, Result, Severity, did_you_mean};
pub use dominance::{Dominance, DominatorTree};
pub use entity::{Entity, SideTable};
pub use op::*;
pub use purlin_macros::ops;
pub use registry::{Interface, OpKind};
pub use rewrite::{Change, Listener, Mapping, OpState, Point, Rewriter};
pub use source::SourceId;
pub use stack::{MAX_NESTING, on_large_stack, with_stack};
pub use storage::{Block, Ir, Op, Owner, Region, Use, Value, Values, Visit, Walk};
pub use symbol::{SymbolTables, Visibility};
pub use verify::{Caches, verify};
