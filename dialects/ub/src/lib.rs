//! The `ub` dialect: values and places whose use is undefined behaviour.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_ub::{Poison, is_poison};
//!
//! let mut ctx = Context::new();
//! purlin_ub::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse("%nothing = ub.poison : i32")?;
//!
//! let poison: Poison = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! assert!(is_poison(&ir, poison.result(&ir).constant(&ir).unwrap()));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

use purlin_interfaces::{CreatesPoison, FoldedResults, register_materializer, register_poison};
use purlin_ir::constraint::ANY;
use purlin_ir::{Attr, Context, Ir, Op, ParametricDef, Rewriter, Type, Value, ops, property_kinds};

/// `#ub.poison`.
static POISON: ParametricDef = ParametricDef::plain("ub.poison");

property_kinds! {
    /// The kind of property that holds `#ub.poison`.
    pub PoisonValue "#ub.poison" -> (), |ctx, attr| is_poison(ctx, attr).then_some(()), |ctx, ()| poison(ctx);
}

ops! {
    /// A value that makes whatever depends on it poison or undefined.
    op Poison "ub.poison" () -> (result: ANY) {
        properties: (value: PoisonValue = ());
        traits: CONSTANT;
        format: "attr-dict (`<` $value^ `>`)? `:` type($result)";
    }

    /// Ends a block that control never reaches.
    op Unreachable "ub.unreachable" () {
        traits: TERMINATOR;
        format: "attr-dict";
    }
}

/// The attribute `#ub.poison`.
pub fn poison(ctx: &Context) -> Attr {
    Attr::dialect(ctx, &POISON, &[])
}

/// Whether an attribute is `#ub.poison`.
pub fn is_poison(ctx: &Context, attr: Attr) -> bool {
    attr.params(ctx, &POISON).is_some()
}

/// Poison for every result of `op`, if an operand is poison.
pub fn fold_poison(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<FoldedResults> {
    let poison = constants.iter().flatten().find(|&&constant| is_poison(ir, constant))?;
    Some(op.results(ir).iter().map(|_| (*poison).into()).collect())
}

/// Builds `ub.poison` if that is what the attribute stands for.
pub fn materialize(rw: &mut Rewriter, value: Attr, ty: Type) -> Option<Value> {
    is_poison(rw, value).then(|| Poison::build(rw, ty).result(rw))
}

/// Adds the dialect to a context.
pub fn register(ctx: &mut Context) {
    if ctx.register_dialect("ub") {
        ctx.register_attr(&POISON);
        ctx.register_ops(OPS);
        ctx.attach::<dyn CreatesPoison, Poison>(&|_: &Ir, _| true);
        register_materializer(ctx, "ub", materialize);
        let attr = poison(ctx);
        register_poison(ctx, attr, |rw, ty| Poison::build(rw, ty).result(rw));
    }
}
