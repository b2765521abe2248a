//! The passes on affine loops, and the plain functions that they apply.

mod expand_digits;
mod hoist;
mod normalize;
mod parallelize;
mod scalar_replacement;
mod simplify;
mod tile;
mod tile_sizes;
mod unroll;
mod versions;

pub use expand_digits::expand_to_arith;
pub use hoist::hoist_invariant_ops;
pub use normalize::{normalize_for, normalize_parallel};
pub use parallelize::parallelize;
use purlin_ir::{Context, Ir, Op, OpView};
pub use scalar_replacement::replace_scalars;
pub use tile::{perfect_nest, tile};
pub use unroll::{promote_single_iteration, unroll_by_factor, unroll_fully};

pub(crate) fn register(ctx: &mut Context) {
    for pass in [
        &expand_digits::TO_ARITH,
        &expand_digits::TO_AFFINE,
        &hoist::PASS,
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
