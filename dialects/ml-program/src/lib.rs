//! The `ml_program` dialect: the globals in which an exported model keeps its weights and its state.
//!
//! ```
//! use purlin_ir::{Context, Ir, SymbolTables};
//! use purlin_ml_program::{Global, GlobalAccess};
//!
//! let mut ctx = Context::new();
//! purlin_ml_program::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "ml_program.global private mutable @steps(0 : i32) : i32
//!      %steps = ml_program.global_load @steps : i32",
//! )?;
//!
//! let load: GlobalAccess = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! let global: Global = load.global(&ir, &mut SymbolTables::default()).unwrap().cast(&ir).unwrap();
//! assert!(global.is_mutable(&ir));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod ops;
mod syntax;

pub use ops::*;
use purlin_interfaces::EffectKind::{Read, Write};
use purlin_interfaces::{Callable, EffectsOn, MemoryEffects, PlainFunction};
use purlin_ir::{Attr, Context};

/// Whether the value of a global is `#ml_program.extern`, which says that it is kept elsewhere.
pub fn is_extern(ctx: &Context, value: Attr) -> bool {
    value.params(ctx, &syntax::EXTERN).is_some()
}

/// Adds the dialect to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("ml_program") {
        return;
    }
    ctx.register_attr(&syntax::EXTERN);
    ctx.register_attr_alias(&syntax::EXTERN);
    ctx.register_type(&syntax::TOKEN);
    ctx.register_ops(OPS);
    ctx.attach::<dyn Callable, Program>(&PlainFunction);
    ctx.attach_to::<dyn MemoryEffects>(&[GlobalLoad::DEF, GlobalLoadGraph::DEF], &EffectsOn(&[(Read, "")]));
    ctx.attach_to::<dyn MemoryEffects>(&[GlobalStore::DEF, GlobalStoreGraph::DEF], &EffectsOn(&[(Write, "")]));
}
