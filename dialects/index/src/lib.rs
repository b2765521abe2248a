//! The `index` dialect: arithmetic on integers whose width the target picks.
//!
//! Indices are computed in 64 bits, and nothing is folded or proved that would come out differently in 32.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_interfaces::fold;
//!
//! let mut ctx = Context::new();
//! purlin_index::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "%big = index.constant 4294967296
//!      %two = index.constant 2
//!      %sum = index.add %big, %two
//!      %quotient = index.divu %big, %two",
//! )?;
//!
//! let folds = module.region(&ir, 0).ops(&ir).skip(2).map(|op| fold(&ir, op).is_some());
//! assert_eq!(folds.collect::<Vec<_>>(), [true, false]);
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod bounds;
mod fold;
mod ops;
mod semantics;

pub use ops::*;
use purlin_interfaces::register_materializer;
use purlin_ir::{Attr, Context, Rewriter, Type, Value};

/// The narrowest index that a target may have.
const NARROW: u32 = 32;
/// The width in which indices are stored.
const WIDE: u32 = 64;

/// Adds the dialect to a context.
pub fn register(ctx: &mut Context) {
    if ctx.register_dialect("index") {
        ctx.register_attr(&PREDICATE);
        ctx.register_ops(OPS);
        bounds::register(ctx);
        register_materializer(ctx, "index", materialize);
        semantics::register(ctx);
        fold::register(ctx);
    }
}

fn materialize(rw: &mut Rewriter, value: Attr, ty: Type) -> Option<Value> {
    match ty {
        Type::I1 => Some(BoolConstant::build(rw, value.as_bool()?).result(rw)),
        Type::INDEX => value.as_i64(rw).map(|value| Constant::build(rw, value).result(rw)),
        _ => None,
    }
}
