//! Vectorization, and the rewrites that tidy vector code.
//!
//! [`vectorize`] turns one op into reads, arithmetic on vectors and writes. A function that cannot keep the results
//! says so, and changes nothing.

mod contractions;
mod copies;
mod flatten;
mod memory;
mod structured;
mod transfers;
mod unit_dims;

pub use contractions::{add_contraction_forming, add_extension_folds};
pub use memory::{forward_transfers, hoist_transfers};
use purlin_ir::{Context, Op, Result, Rewriter};
use purlin_linalg::Structured;
pub use transfers::{add_permutation_lowering, add_slice_folds, order_dimensions};
pub use unit_dims::add_leading_one_removal;

/// Registers the dialects that vectorization builds.
pub fn register(ctx: &mut Context) {
    purlin_tiling::register(ctx);
    purlin_vector::register(ctx);
}

/// How [`vectorize`] works.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vectorization<'a> {
    /// The lanes for each loop, or nothing for the static extents. Masks cover what an extent leaves over. Where a
    /// dynamic extent may be larger, the vector code goes in a loop.
    pub sizes: &'a [i64],
    /// Whether a `tensor.extract` of several dimensions may become a gather.
    pub gathers: bool,
    /// Whether a sum of products becomes a `vector.contract` at once.
    pub contracts: bool,
    /// Whether the caller promises that each dynamic extent of a structured op equals its number of lanes, which spares
    /// the masks and the loop.
    pub fills_lanes: bool,
    /// Whether a depthwise convolution of one dimension computes on vectors in which the positions and the channels
    /// are one dimension, which suits few channels.
    pub flattens: bool,
}

/// Vectorizes a structured op, a pad, a pack, an unpack, an insertion of a slice, or a copy of a buffer.
pub fn vectorize(rw: &mut Rewriter, op: Op, how: Vectorization) -> Result {
    if how.sizes.iter().any(|&size| size <= 0) {
        return Err(op.error(rw, "needs vector sizes that are positive"));
    }
    rw.before(op);
    let outcome = match op.cast::<Structured>(rw) {
        Some(structured) => structured::vectorize(rw, structured, how),
        None => copies::vectorize(rw, op, how.sizes),
    };
    outcome.map_err(|reason| op.error(rw, format!("cannot be vectorized, as {reason}")))
}

/// Vectorizes every op in `root` that can be, and leaves pads alone unless `pads`.
pub fn vectorize_all(rw: &mut Rewriter, root: Op, how: Vectorization, pads: bool) {
    let is_wanted = |op: &Op| match op.is::<purlin_tensor::Pad>(rw) {
        true => pads,
        false => op.is::<Structured>(rw) || copies::is_copy(rw, *op),
    };
    for op in root.walk_post_order(rw).filter(is_wanted).collect::<Vec<_>>() {
        _ = vectorize(rw, op, how);
    }
}

/// Why an op stays as it is.
type Refusal<T = ()> = std::result::Result<T, &'static str>;

fn ensure(holds: bool, reason: &'static str) -> Refusal {
    if holds { Ok(()) } else { Err(reason) }
}

fn replace(rw: &mut Rewriter, op: impl Into<Op>, values: &[purlin_ir::Value]) -> Option<()> {
    rw.replace_op(op.into(), values);
    Some(())
}
