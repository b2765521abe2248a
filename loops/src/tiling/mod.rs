//! Tiling and fusion, for any op with a model of [`Tiling`](purlin_interfaces::Tiling).

mod coverage;
mod fuse;
mod index;
mod models;
mod nest;
mod views;

pub use fuse::{Fusion, fuse_into, fuse_producers};
pub(crate) use models::register;
pub use nest::{Split, TiledNest, normalize_forall, tile_to_for, tile_to_forall};
