//! [`Dependences`] between affine accesses, and the transformations of affine loops.
//!
//! ```
//! use purlin_ir::{Context, Ir};
//! use purlin_affine::For;
//! use purlin_polyhedral::unroll_fully;
//!
//! let mut ctx = Context::new();
//! purlin_polyhedral::register(&mut ctx);
//! let mut ir = Ir::new(ctx);
//! let module = ir.parse(
//!     "affine.for %i = 0 to 3 {
//!        %offset = affine.apply affine_map<(d0) -> (d0 * 4 + 1)>(%i)
//!      }",
//! )?;
//!
//! let counted: For = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
//! unroll_fully(&mut ir.rewriter(), counted, &mut Default::default()).unwrap();
//! assert!(!module.walk(&ir).any(|op| op.is::<For>(&ir)));
//! # Ok::<(), purlin_ir::Diagnostic>(())
//! ```

mod coalesce;
mod dependence;
mod fusion;
mod hoist;
mod jam;
mod layouts;
mod normalize;
mod parallelize;
mod raise;
mod scalar_replacement;
mod simplify;
mod tile;
mod tile_sizes;
mod unroll;
mod versions;

pub use coalesce::{coalesce, coalesce_scf_nests};
pub use dependence::{Dependence, Dependences, Distance, common_depth, linear_form};
pub use fusion::{FusionMode, FusionOptions, fuse_loops};
pub use hoist::hoist_invariant_ops;
pub use jam::unroll_and_jam;
pub use layouts::normalize_memrefs;
pub use normalize::{normalize_for, normalize_parallel};
pub use parallelize::parallelize;
use purlin_ir::{Context, Ir, Op, OpView};
pub use scalar_replacement::replace_scalars;
pub use tile::{perfect_nest, tile};
pub use unroll::{promote_single_iteration, unroll_by_factor, unroll_fully};

/// Registers the passes of this crate, and the dialects that they build.
pub fn register(ctx: &mut Context) {
    purlin_affine::register(ctx);
    purlin_memref::register(ctx);
    purlin_scf::register(ctx);
    for pass in [
        &coalesce::PASS,
        &fusion::PASS,
        &hoist::PASS,
        &jam::PASS,
        &layouts::PASS,
        &raise::PASS,
        &normalize::PASS,
        &parallelize::PASS,
        &scalar_replacement::PASS,
        &simplify::PASS,
        &tile::PASS,
        &unroll::PASS,
    ] {
        ctx.register_pass(pass);
    }
}

/// The ops of one kind in `root`, inner ones first.
fn inner_first<V: OpView>(ir: &Ir, root: Op) -> Vec<V> {
    root.walk_post_order(ir).filter_map(|op| op.cast(ir)).collect()
}
