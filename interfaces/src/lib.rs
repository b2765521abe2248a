//! What passes may ask of an op, whatever its dialect.
//!
//! An interface is a trait, and a model is a stateless value that implements it for some kinds of op. A dialect
//! attaches its models with [`Context::attach`](purlin_ir::Context::attach), and a pass finds them with
//! [`Op::model`](purlin_ir::Op::model).

mod branch;
mod call;
mod effects;
mod fold;
mod function;
pub mod function_syntax;
mod int;
mod loop_like;
mod mixed;
mod pattern;
mod placement;
mod region_branch;
mod region_patterns;
mod scalar;
mod shape;
mod subset;
mod tiling;

pub use branch::*;
pub use call::*;
pub use effects::*;
pub use fold::*;
pub use function::*;
pub use int::*;
pub use loop_like::*;
pub use mixed::*;
pub use pattern::*;
pub use placement::*;
pub use region_branch::*;
pub use region_patterns::*;
pub use scalar::*;
pub use shape::*;
pub use subset::*;
pub use tiling::*;

/// Gives the constant that a value is known to hold. `&|_| None` knows nothing.
pub type Known<'a> = &'a dyn Fn(purlin_ir::Value) -> Option<purlin_ir::Attr>;

/// Makes a trait an interface under its own name, with an optional check for the verifier.
#[macro_export]
macro_rules! interface {
    ($name:ident $(, $verify:expr)?) => {
        impl ::purlin_ir::Interface for dyn $name {
            const NAME: &'static str = stringify!($name);
            $(const VERIFY: Option<fn(&::purlin_ir::Ir, ::purlin_ir::Op) -> ::purlin_ir::Result> = Some($verify);)?
        }
    };
}
