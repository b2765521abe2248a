//! Vector ops as simpler ones. Each rewrite is a plain function, which is `None`, with nothing changed, where it does
//! not apply. None unrolls a scalable dimension.

mod contractions;
mod lanes;
mod masks;
mod nests;
mod passes;
mod reductions;
mod rows;
mod split;
mod transfers;
mod transposes;

pub use contractions::{ContractionForm, lower_contraction, lower_outer_product};
pub use lanes::{access_lanes_in_loop, lower_print, reduction_to_scalars};
pub use masks::{lower_mask, lower_mask_to_rows, mask_to_comparison, mask_to_constant};
pub use nests::{transfer_to_loops, unroll_transfer};
pub(crate) use passes::PASSES;
pub use passes::{TransferLoops, row_lowerings};
use purlin_ir::{Ir, Limit, Op, Rewriter, Shape, Type, Value};
use purlin_vector::{Dimension, Insert};
pub use reductions::{ReductionForm, lower_multi_reduction, lower_scan};
pub use rows::{apply_to_rows, rearrange_rows};
pub use split::row_conversion;
pub use transfers::{peel_transfer, transfer_to_access};
pub use transposes::{TransposeForm, lower_transpose, transposed_matrix};

/// The copies of an op that one vector op is unrolled into. Past it, the op stays.
const UNROLLED_VECTOR_OPS: Limit = Limit::new("unrolled-vector-ops", 1 << 16);

/// The sizes of dimensions that can be unrolled.
fn unrollable(dims: impl IntoIterator<Item = Dimension>) -> Option<Shape> {
    let sizes: Shape = dims.into_iter().map(|(size, scalable)| (!scalable).then_some(size)).collect::<Option<_>>()?;
    let count = sizes.iter().fold(1usize, |count, &size| count.saturating_mul(size as usize));
    UNROLLED_VECTOR_OPS.allows(count).then_some(sizes)
}

/// The sizes of all but the last dimension of a vector, if they can be unrolled.
fn row_counts(ir: &Ir, ty: Type) -> Option<Shape> {
    unrollable(purlin_vector::dimensions(ir, ty).take(ty.rank(ir).saturating_sub(1)))
}

/// Builds a vector from its part at each position of its leading dimensions, which have these sizes.
fn assemble(rw: &mut Rewriter, ty: Type, sizes: &[i64], mut part: impl FnMut(&mut Rewriter, &[i64]) -> Value) -> Value {
    if sizes.is_empty() {
        let whole = part(rw, &[]);
        return purlin_vector::Broadcast::to(rw, ty, whole);
    }
    let start = purlin_ub::Poison::build(rw, ty).result(rw);
    purlin_vector::indices_of(sizes).fold(start, |whole, position| {
        let part = part(rw, &position);
        Insert::of(rw, part, whole, &position)
    })
}

fn replace(rw: &mut Rewriter, op: impl Into<Op>, values: &[Value]) -> Option<()> {
    rw.replace_op(op.into(), values);
    Some(())
}

/// `new` where a mask is set, or where there is no mask, and otherwise `old`.
fn masked(rw: &mut Rewriter, mask: Option<Value>, new: Value, old: Value) -> Value {
    mask.map_or(new, |mask| purlin_arith::Select::build(rw, mask, new, old).result(rw))
}
