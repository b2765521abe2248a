//! The passes on affine loops, and the plain functions that they apply.

mod expand_digits;
mod hoist;
mod normalize;
mod parallelize;
mod scalar_replacement;
mod simplify;
mod tile;
mod unroll;

pub use expand_digits::expand_to_arith;
pub use hoist::hoist_invariant_ops;
pub use normalize::{normalize_for, normalize_parallel};
pub use parallelize::{is_parallel, parallelize};
use purlin_interfaces::{EffectKind, is_effect_free, own_effects};
use purlin_ir::{Context, Ir, Op, OpView};
pub use scalar_replacement::replace_scalars;
pub use tile::{can_tile, perfect_nest, tile};
pub use unroll::{promote_single_iteration, unroll_by_factor, unroll_fully};

use crate::dependence::{is_allocation, underlying};
use crate::ops::{For, Prefetch};
use crate::{Access, Dependence, common_depth};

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

/// The loads and stores in a loop that an iteration shares with others. It is `None` if the loop touches such memory in
/// another way, apart from the ops that `is_harmless` accepts.
fn shared_accesses(ir: &Ir, op: For, is_harmless: impl Fn(Op) -> bool) -> Option<Vec<Access>> {
    let is_private = |buffer| {
        let buffer = underlying(ir, buffer);
        is_allocation(ir, buffer) && buffer.is_defined_inside(ir, op.0)
    };
    let mut accesses = Vec::new();
    for nested in op.region(ir).walk(ir).filter(|&nested| !is_harmless(nested)) {
        match nested.cast::<Access>(ir).filter(|_| !nested.is::<Prefetch>(ir)) {
            Some(access) => accesses.extend((!is_private(access.memref(ir))).then_some(access)),
            None if !nested.regions(ir).is_empty() && nested.dialect(ir) != "affine" => {
                is_effect_free(ir, nested).then_some(())?
            }
            None if own_effects(ir, nested)?.iter().all(|effect| effect.kind == EffectKind::Allocate) => {}
            None => return None,
        }
    }
    Some(accesses)
}

/// The dependences among `accesses` that the loop carries.
fn carried_dependences(ir: &Ir, op: For, accesses: &[Access]) -> impl Iterator<Item = Dependence> {
    let depth = common_depth(ir, op.terminator(ir), op.terminator(ir)) - 1;
    let pairs = accesses.iter().flat_map(move |&source| accesses.iter().map(move |&target| (source, target)));
    pairs.filter_map(move |(source, target)| Dependence::find(ir, source, target, depth))
}
