//! Tiling and fusion, for any op with a model of [`Tiling`](purlin_interfaces::Tiling).
//!
//! [`tile_to_for`] and [`tile_to_forall`] put a smaller copy of an op in a nest of loops, and [`fuse_producers`] moves
//! what that copy reads in with it. A function that cannot keep the results says so, and changes nothing.
//!
//! The other steps of a schedule are here too: [`pad()`], [`pack()`], [`promote`], [`split()`] and [`split_reduction`].

mod buffers;
mod build;
mod coverage;
mod decompose;
mod fuse;
mod index;
mod models;
mod nest;
mod neutral;
mod pack;
mod pad;
mod patterns;
mod split;
mod views;

pub use buffers::{CopyOp, NewBuffer, give_buffer, make_loop_independent, multiply_buffer, reuse_unread_inits};
pub use decompose::{convolution_to_columns, decompose_softmax, drop_unit_window, give_destination};
pub use fuse::{Fusion, fuse_chosen_producers, fuse_into, fuse_producers};
pub use nest::{Split, TiledNest, normalize_forall, tile_to_for, tile_to_forall};
pub use neutral::{Combiner, zero_of};
pub use pack::{LoweredPack, LoweredUnpack, lower_pack, lower_unpack, pack, transpose_pack};
pub use pad::{CopyBack, Padded, Padding, Promotion, pad, promote};
pub use patterns::{add_unit_reshape_folds, decompose_concat, erase_unread_buffers, move_to_stack};
pub use split::{
    PartialReduction, Partition, ReductionSplit, split, split_reduction, tile_reduction_to_for,
    tile_reduction_to_forall,
};

/// Registers the stock ops' models of `Tiling`, and the dialects that tiling builds.
pub fn register(ctx: &mut purlin_ir::Context) {
    purlin_linalg::register(ctx);
    purlin_scf::register(ctx);
    purlin_bufferization_ops::register(ctx);
    purlin_math::register(ctx);
    models::register(ctx);
}
