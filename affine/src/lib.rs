//! The `affine` dialect: loops, conditions and accesses whose bounds and subscripts are affine in loop variables and
//! in values that are fixed for a whole scope.
//!
//! ```
//! use purlin_affine::{MapOp, simplify_map};
//! use purlin_ir::{Context, Ir};
//!
//! let mut ctx = Context::new();
//! purlin_affine::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "affine.for %i = 0 to 3 {
//!        %offset = affine.apply affine_map<(d0) -> (d0 * 4 + 1)>(%i)
//!        %row = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%offset)
//!      }",
//! )?;
//!
//! let row: MapOp = module.walk(&ir).filter_map(|op| op.cast(&ir)).last().unwrap();
//! simplify_map(&mut ir.rewriter(), row).unwrap();
//! assert_eq!(row.map(&ir).to_string(), "(d0) -> (d0)");
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! [`Roles`] says which values are dimensions and symbols, and [`AppliedMap`] composes maps with their operands.
//! [`apply`], [`min`] and [`max`] build ops that are already composed and folded. The crate knows other dialects only
//! through interfaces; `purlin-polyhedral` has the dependence analysis and the loop passes.

mod applied;
mod bounds;
mod builders;
mod canonical;
mod digits;
mod dma;
mod extrema;
mod models;
mod operand_facts;
mod ops;
mod placement;
mod prefetch;
mod ranges;
mod reduction;
mod scope;
mod syntax;
mod verify;
mod views;

pub use applied::AppliedMap;
pub use builders::{apply, build_term, max, min};
pub use canonical::{fold_in_place, inline_decided_branch, remove_empty_else, simplify_map};
pub use digits::Digit;
pub use dma::{Dma, DmaOperands};
pub use extrema::extrema_in;
pub use ops::*;
pub use prefetch::{CacheKind, Locality, ReadOrWrite};
use purlin_ir::Context;
pub use reduction::AtomicRmwKind;
pub use scope::{Role, Roles, is_top_level, scope_of};
pub use views::Access;

/// Adds the dialect to a context. Passes on it also need a dialect with constants, such as `arith`.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("affine") {
        return;
    }
    ctx.require(|ctx| {
        let has_constants = purlin_interfaces::has_fallback_materializer(ctx);
        purlin_ir::ensure!(has_constants, "the 'affine' dialect needs another that has constants; register 'arith'");
        Ok(())
    });
    ctx.register_ops(OPS);
    bounds::register(ctx);
    models::register(ctx);
    placement::register(ctx);
    ranges::register(ctx);
    canonical::register(ctx);
    digits::register(ctx);
    ctx.register_pass(&extrema::PASS);
}
