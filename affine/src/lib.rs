//! The `affine` dialect: loops, conditions and accesses whose bounds and subscripts are affine in loop variables and
//! in values that are fixed for a whole scope.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_affine::{For, unroll_fully};
//!
//! let mut ctx = Context::new();
//! purlin_affine::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "affine.for %i = 0 to 3 {
//!        %offset = affine.apply affine_map<(d0) -> (d0 * 4 + 1)>(%i)
//!      }",
//! )?;
//!
//! let counted: For = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! unroll_fully(&mut ir.rewriter(), counted).unwrap();
//! assert!(!module.walk(&ir).any(|op| op.is::<For>(&ir)));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```
//!
//! [`Roles`] says which values are dimensions and symbols, [`AppliedMap`] composes maps with their operands, and
//! [`Dependences`] relates accesses. [`apply`], [`min`] and [`max`] build ops that are already composed and folded.

mod applied;
mod builders;
mod canonical;
mod dependence;
mod digits;
mod expand;
mod models;
mod operand_facts;
mod ops;
mod passes;
mod placement;
mod ranges;
mod scope;
mod syntax;
mod verify;
mod views;

pub use applied::AppliedMap;
pub use builders::{apply, max, min};
pub use canonical::{fold_in_place, simplify_map};
pub use dependence::{Dependence, Dependences, Distance, common_depth, linear_form};
pub use ops::*;
pub use passes::*;
use purlin_ir::Context;
pub use scope::{Role, Roles, is_top_level, scope_of};
pub use views::Access;

/// Adds the dialect, its passes, and the dialects that it builds on, to a context.
pub fn register(ctx: &mut Context) {
    if !ctx.register_dialect("affine") {
        return;
    }
    purlin_memref::register(ctx);
    ctx.register_ops(OPS);
    models::register(ctx);
    placement::register(ctx);
    ranges::register(ctx);
    canonical::register(ctx);
    digits::register(ctx);
    passes::register(ctx);
}
