//! What passes may ask of an op, whatever its dialect.
//!
//! An interface is a trait, and a model is a stateless value that implements it for some kinds of op. A dialect
//! attaches its models with [`Context::attach`](purlin_ir::Context::attach), and a pass finds them with
//! [`Op::model`](purlin_ir::Op::model).
//!
//! ```
//! use purlin_interfaces::{EffectKind, EffectsOn, MemoryEffects, is_trivially_dead};
//! use purlin_ir::constraint::{ANY, MEMREF};
//! use purlin_ir::{Context, Ir};
//!
//! purlin_ir::ops! {
//!     /// Reads a cell.
//!     op Peek "cell.peek" (cell: MEMREF) -> (value: ANY) {}
//!     /// Clears a cell.
//!     op Clear "cell.clear" (cell: MEMREF) {}
//! }
//!
//! let mut ctx = Context::new();
//! ctx.register_dialect("cell");
//! ctx.register_ops(OPS);
//! ctx.attach::<dyn MemoryEffects, Peek>(&EffectsOn(&[(EffectKind::Read, "cell")]));
//! ctx.attach::<dyn MemoryEffects, Clear>(&EffectsOn(&[(EffectKind::Write, "cell")]));
//!
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     r#"%cell = unrealized_conversion_cast to memref<i32>
//!        %unused = "cell.peek"(%cell) : (memref<i32>) -> i32
//!        "cell.clear"(%cell) : (memref<i32>) -> ()"#,
//! )?;
//! let dead = module.region(&ir, 0).ops(&ir).filter(|&op| is_trivially_dead(&ir, op));
//! assert_eq!(dead.map(|op| op.name(&ir)).collect::<Vec<_>>(), ["cell.peek"]);
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! | Give an op | And it gets |
//! |---|---|
//! | [`Fold`] | Canonicalization and constant propagation |
//! | [`MemoryEffects`], [`Speculation`], [`InBounds`], [`CreatesPoison`] | Dead-code removal, CSE, code motion, alias analysis |
//! | [`Branch`], [`RegionBranch`] | Every dataflow analysis, and checks of the types along its edges |
//! | [`LoopLike`], [`Subset`] | Hoisting, and bounds on its induction variables |
//! | [`Call`], [`Callable`] | The [`CallGraph`], inlining, and analyses across calls |
//! | [`MemorySlot`], [`SlotAccess`], [`PassThrough`] | Promotion of variables in memory to values |
//! | [`InferIntRange`] | Integer ranges |
//! | [`DestinationStyle`], [`ReifyShape`], [`Tiling`] | Tiling, fusion and in-place bufferization |
//! | [`ScalarFunction`] | Folding and running, on scalars, vectors and tensors |
//!
//! A crate declares an interface of its own with [`interface!`].

mod branch;
mod buffer;
mod call;
mod edges;
mod effects;
mod fold;
mod function;
mod int_range;
mod loop_like;
mod mixed;
mod placement;
mod poison;
mod region_branch;
mod scalar;
mod shape;
mod slot;
mod speculation;
mod subset;
mod tiling;

pub use branch::*;
pub use buffer::*;
pub use call::*;
pub use edges::{all_edges, all_flows, edge_targets, edges_from, is_loop, is_loop_body};
pub use effects::*;
pub use fold::*;
pub use function::*;
pub use int_range::*;
pub use loop_like::*;
pub use mixed::*;
pub use placement::*;
pub use poison::*;
pub use region_branch::*;
pub use scalar::*;
pub use shape::*;
pub use slot::*;
pub use speculation::*;
pub use subset::*;
pub use tiling::*;

#[doc(hidden)]
pub use purlin_ir as __ir;

/// Gives the constant that a value is known to hold. `&|_| None` knows nothing.
pub type Known<'a> = &'a dyn Fn(purlin_ir::Value) -> Option<purlin_ir::Attr>;

/// `Some(())` if the condition holds, so that `require(condition)?` gives up on a match.
#[inline]
pub fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// Makes a trait an interface under its own name, with an optional check for the verifier.
#[macro_export]
macro_rules! interface {
    ($name:ident $(, $verify:expr)?) => {
        impl $crate::__ir::Interface for dyn $name {
            const NAME: &'static str = stringify!($name);
            $(const VERIFY: Option<fn(&$crate::__ir::Ir, $crate::__ir::Op) -> $crate::__ir::Result> = Some($verify);)?
        }
    };
}
