//! Dialect conversion: lowering some ops and types to others, until all that is left is legal.
//!
//! A [`TypeConverter`] maps each type to any number of types, a [`Target`] says which ops may stay, and patterns replace
//! the others. Functions, calls, branches, selects and ops with regions are converted through their interfaces, so they
//! need no pattern.
//!
//! ```
//! use purlin_conversion::{Conversion, Lowering, Target, TypeConverter};
//! use purlin_ir::constraint::ANY;
//! use purlin_ir::{Context, Ir, Type, TypeData};
//! use purlin_passes::Rewritten;
//!
//! purlin_ir::ops! {
//!     /// Makes a tuple.
//!     op Pack "high.pack" (items: [ANY]) -> (tuple: ANY) {}
//!     /// Takes the first item of a tuple.
//!     op First "high.first" (tuple: ANY) -> (item: ANY) {}
//! }
//!
//! fn lower_pack(cx: &mut Lowering, op: Pack) -> Rewritten {
//!     let items = cx.all(op.items(cx));
//!     cx.replace(op, &items)
//! }
//!
//! fn lower_first(cx: &mut Lowering, op: First) -> Rewritten {
//!     let first = *cx.parts(op.tuple(cx)).first().ok_or("the tuple is empty")?;
//!     cx.replace(op, &[first])
//! }
//!
//! let mut ctx = Context::new();
//! ctx.allow_unregistered_dialects = true;
//! ctx.register_dialect("high");
//! ctx.register_ops(OPS);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     r#"%a, %b = "low.read"() : () -> (i8, f32)
//!        %pair = "high.pack"(%a, %b) : (i8, f32) -> tuple<i8, f32>
//!        %first = "high.first"(%pair) : (tuple<i8, f32>) -> i8
//!        "low.write"(%first) : (i8) -> ()"#,
//! )?;
//!
//! let types = TypeConverter::default().with(|types, ctx, ty: Type| match ty.data(ctx) {
//!     TypeData::Tuple(items) => Some(types.convert_all(ctx, items)),
//!     _ => None,
//! });
//! let conversion = Conversion::new(types, Target::default().illegal_dialect("high")).with(lower_pack).with(lower_first);
//! conversion.apply_partial(&mut ir.rewriter(), module)?;
//! assert!(module.to_text(&ir).contains(r#""low.write"(%0#0)"#));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! Nothing is ever rolled back: a pattern checks, and then rewrites in place. Where one side of a use is converted and
//! the other is not yet, a `builtin.unrealized_conversion_cast` stands in, and these cancel at the end.

mod driver;
mod lowering;
mod structural;
mod target;
mod types;

pub use driver::Conversion;
pub use lowering::Lowering;
pub use target::Target;
pub use types::TypeConverter;
