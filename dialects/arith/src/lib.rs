//! The `arith` dialect: integer and float arithmetic on scalars, vectors and tensors.
//!
//! Its constants are what every other dialect's folds become, unless that dialect has constants of its own.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_arith::{Constant, MulI};
//!
//! let mut ctx = Context::new();
//! purlin_arith::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse("%hundred = arith.constant 100 : i8")?;
//!
//! let hundred: Constant = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! let rw = &mut ir.rewriter();
//! rw.after(hundred.0);
//! let three = Constant::int(rw, hundred.result(rw).ty(rw), 3);
//! let product = MulI::build(rw, hundred.result(rw), three);
//!
//! // Folds are exact at every width: 300 wraps to 44.
//! assert_eq!(purlin_interfaces::folded(rw, product).constant_int(rw), Some(44));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod attrs;
mod bounds;
mod conversion;
mod fold;
mod matchers;
mod narrowing;
mod ops;
mod passes;
mod patterns;
mod poison;
mod ranges;
mod scaling;
mod semantics;
mod terms;

pub use attrs::*;
pub use matchers::{is_negation, negated_operand};
pub use narrowing::narrow_integers;
pub use ops::*;
pub use passes::{optimize_with_ranges, use_unsigned_ops};
use purlin_interfaces::{IntRange, SelectLike, Speculation, defined_range, register_fallback_materializer};
use purlin_ir::number::{ApInt, IntOperation};
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Type, Value};
pub use terms::build_term;

/// Adds the dialect, and `ub`, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("arith") {
        return;
    }
    purlin_ub::register(ctx);
    ctx.register_enum(FastMath::DEF);
    ctx.register_enum(Overflow::DEF);
    ctx.register_ops(OPS);
    bounds::register(ctx);
    register_fallback_materializer(ctx, materialize);
    ctx.attach::<dyn SelectLike, Select>(&SelectModel);
    let divisions = [DivSI::DEF, DivUI::DEF, CeilDivSI::DEF, CeilDivUI::DEF, FloorDivSI::DEF, RemSI::DEF, RemUI::DEF];
    ctx.attach_to::<dyn Speculation>(&divisions, &division_is_defined);
    semantics::register(ctx);
    poison::register(ctx);
    ranges::register(ctx);
    fold::register(ctx);
    patterns::register(ctx);
    ctx.register_pass(&passes::INT_RANGE_OPTIMIZATIONS);
    ctx.register_pass(&narrowing::INT_RANGE_NARROWING);
    ctx.register_pass(&passes::UNSIGNED_WHEN_EQUIVALENT);
}

fn materialize(rw: &mut Rewriter, value: Attr, ty: Type) -> Option<Value> {
    if value.ty(rw) == Some(ty) && Constant::can_hold(rw, value) {
        return Some(Constant::of(rw, value));
    }
    purlin_ub::materialize(rw, value, ty)
}

/// Whether the divisor is sure to suit every dividend: it is neither poison nor zero, and for signed integers not minus one.
fn division_is_defined(ir: &Ir, op: Op) -> bool {
    use IntOperation::*;
    let is_signed = matches!(op.def(ir).row(), Some(DivS | CeilDivS | FloorDivS | RemS));
    let may_be = |divisor: &IntRange, value| divisor.contains(&ApInt::new(divisor.width(), value));
    defined_range(ir, op.operand(ir, 1))
        .is_some_and(|divisor| !(may_be(&divisor, 0) || is_signed && may_be(&divisor, -1)))
}

struct SelectModel;

impl SelectLike for SelectModel {
    fn choices(&self, ir: &Ir, op: Op) -> [Value; 3] {
        [0, 1, 2].map(|position| op.operand(ir, position))
    }
}
