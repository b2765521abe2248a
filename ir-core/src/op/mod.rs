//! Op declarations as data: what [`ops!`](crate::ops) emits and what the parser, printer and verifier run.

pub mod constraint;
mod def;
mod enums;
pub mod format;
mod infer;
mod macros;
mod mixed_list;
pub mod property;

pub(crate) use def::group_range;
pub use def::*;
pub(crate) use infer::{infer_result_types, slot_types};
