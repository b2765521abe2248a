//! The core IR.

pub mod affine;
pub mod builtin;
mod context;
mod diagnostic;
mod entity;
mod intern;
pub mod number;
mod registry;
mod source;
mod stack;
pub mod text;

pub use builtin::attrs::*;
pub use builtin::elements::*;
pub use builtin::layout::*;
pub use builtin::location::*;
pub use builtin::parametric::*;
pub use builtin::types::*;
pub use context::{Context, Name};
pub use diagnostic::{Diagnostic, DiagnosticData, Result, Severity, did_you_mean};
pub use entity::{Entity, SideTable};
pub use source::SourceId;
pub use stack::{MAX_NESTING, on_large_stack, with_stack};
