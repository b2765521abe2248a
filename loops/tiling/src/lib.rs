//! Tiling and fusion, for any op with a model of [`Tiling`](purlin_interfaces::Tiling).
//!
//! [`tile_to_for`] and [`tile_to_forall`] put a smaller copy of an op in a nest of loops, and [`fuse_producers`] moves
//! what that copy reads in with it. A function that cannot keep the results says so, and changes nothing.

mod coverage;
mod fuse;
mod index;
mod models;
mod nest;
mod views;

pub use fuse::{Fusion, fuse_chosen_producers, fuse_into, fuse_producers};
pub use nest::{Split, TiledNest, normalize_forall, tile_to_for, tile_to_forall};

/// Registers the stock ops' models of `Tiling`, and the dialects that tiling builds.
pub fn register(ctx: &mut purlin_ir::Context) {
    purlin_linalg::register(ctx);
    purlin_scf::register(ctx);
    models::register(ctx);
}
