//! The transform dialect: scripts that pick ops of a payload through handles, and transform them.
//!
//! [`Script`] runs one. A step that consumes a handle invalidates every handle to the same payload, or to what is
//! inside it; using one of those is an error, which [`check_uses`] can find with no run.
//!
//! A new transform op is one declaration and one function:
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_transform::{CONSUMES_FIRST, OP_HANDLE, Outcome, Script, Step, decline, register_transform};
//!
//! purlin_ir::ops! {
//!     /// Erases the ops in each target.
//!     op Empty "transform.empty" (target: OP_HANDLE) { row: &CONSUMES_FIRST; }
//! }
//!
//! fn empty(step: &mut Step) -> Outcome {
//!     step.for_each_target(|step, target| {
//!         let Some(block) = target.blocks(step).next() else { decline!("needs an op that has a body") };
//!         while let Some(last) = block.last_op(step) {
//!             step.rw.erase_op(last);
//!         }
//!         Ok(())
//!     })
//! }
//!
//! let mut ctx = Context::new();
//! purlin_transform::register(&mut ctx);
//! register_transform(&mut ctx, Empty::DEF, &empty);
//! let mut ir = Ir::new(ctx);
//! let payload = ir.parse("module { module @inner {} }")?;
//! let script = ir.parse(
//!     r#"transform.sequence failures(propagate) {
//!        ^bb0(%root: !transform.any_op):
//!          "transform.empty"(%root) : (!transform.any_op) -> ()
//!        }"#,
//! )?;
//! let entry = script.region(&ir, 0).entry(&ir).first_op(&ir).unwrap();
//! Script::new(entry).apply(&mut ir.rewriter(), payload)?;
//! assert_eq!(payload.walk(&ir).count(), 1);
//! # Ok::<(), purlin_transform::Failure>(())
//! ```
//!
//! The stock ops are in [`ops`](mod@ops). `transform.print` writes to the sink that [`Context::print_to`] sets.

mod check_uses;
mod effects;
mod failure;
mod handles;
mod interpreter;
mod mapping;
mod marks;
mod models;
pub mod ops;
mod passes;
mod step;
mod syntax;
mod verify;

pub use check_uses::check_uses;
pub use effects::{
    CONSUMES_FIRST, HANDLE_MAPPING, HandleEffects, Lineage, MODIFIES, PAYLOAD, Payload, READS, READS_HANDLES, REPORTS,
    consumers, is_consumed, modifies_payload, reads_payload,
};
pub use failure::{Failure, Outcome};
pub use handles::{
    HANDLE, HandleKind, Holds, OP_HANDLE, PARAM, PAYLOAD_HANDLE, SIZE_HANDLE, VALUE_HANDLE, register_handle_type,
    required_op_name,
};
pub use interpreter::Script;
pub use mapping::Entity;
pub use marks::infer_effects;
use purlin_ir::Context;
#[doc(hidden)]
pub use purlin_ir::Diagnostic as __Diagnostic;
pub use step::{AllowingRepeats, PatternGroup, Step, Transform, register_transform};

/// Adds the dialect and its passes to a context, with the dialects that the enabled features transform.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("transform") {
        return;
    }
    handles::register(ctx);
    ctx.register_attr_check("transform", verify::mark);
    ctx.register_attr(&syntax::PARAM_OPERAND);
    for defs in ops::ALL {
        ctx.register_ops(defs);
    }
    effects::register(ctx);
    models::register(ctx);
    passes::register(ctx);
}
