//! What kind of work an op is, and what its tensors take.

use purlin_ir::{Ir, Limit, Op, Value};
use purlin_linalg::{Generic, IteratorKind, Structured};
use purlin_tensor::{Cast, CollapseShape, Empty, ExpandShape, ExtractSlice};

use crate::nest::payload;

/// A body with more ops than this is worth keeping the results of.
const CHEAP_OPS: usize = 4;

/// Whether an op is a contraction, a convolution or a pooling: a reduction that reads some element many times.
/// Code generators look for these, so fusion leaves their bodies and their reduction loops alone.
pub fn is_contraction(ir: &Ir, op: Structured) -> bool {
    if op.is_all_parallel(ir) {
        return false;
    }
    if !op.0.is::<Generic>(ir) {
        return !op.0.is::<purlin_linalg::Reduce>(ir);
    }
    let (maps, kinds) = (op.maps(ir), op.iterators(ir));
    let inputs = &maps[..op.num_inputs(ir)];
    let has_window = inputs.iter().flat_map(|map| map.results()).any(|subscript| subscript.as_binary().is_some());
    let extents = op.static_extents(ir);
    let leaves_out_parallel_loop = |map: &&purlin_ir::affine::AffineMap| {
        let is_left_out = |dim: usize| extents[dim] != 1 && map.result_of_dim(dim).is_none();
        (0..kinds.len()).any(|dim| kinds[dim] == IteratorKind::Parallel && is_left_out(dim))
    };
    let is_product = || {
        let mut arithmetic = payload(ir, op).filter(|scalar| scalar.operands(ir).len() > 1);
        arithmetic.next().is_some_and(|first| first.name(ir).contains(".mul")) && arithmetic.count() == 1
    };
    has_window || (inputs.len() == 2 && inputs.iter().any(leaves_out_parallel_loop) && is_product())
}

/// Whether the body only passes an element on, as that of a transposition or a broadcast does.
pub(super) fn is_move(ir: &Ir, op: Structured) -> bool {
    payload(ir, op).next().is_none()
}

/// Whether computing an element again costs about as much as loading it.
pub(super) fn is_cheap(ir: &Ir, op: Structured) -> bool {
    let is_simple = |scalar: Op| {
        let name = scalar.name(ir);
        scalar.is::<purlin_linalg::Index>(ir)
            || (scalar.dialect(ir) == "arith" && !name.contains("div") && !name.contains("rem"))
    };
    payload(ir, op).nth(CHEAP_OPS).is_none() && payload(ir, op).all(is_simple)
}

/// Whether a loop that may run more than once is missing from a map, or shares a subscript with another, so that the op
/// reads some element several times.
pub(super) fn repeats_elements(ir: &Ir, op: Structured, position: usize) -> bool {
    let (map, extents) = (op.map(ir, position), op.static_extents(ir));
    (0..extents.len()).any(|dim| extents[dim] != 1 && map.result_of_dim(dim).is_none())
}

/// The tensor of which a result is only another view.
pub(super) fn viewed(ir: &Ir, tensor: Value) -> Option<Value> {
    let op = tensor.defining_op(ir)?;
    let is_view =
        op.is::<ExpandShape>(ir) || op.is::<CollapseShape>(ir) || op.is::<Cast>(ir) || op.is::<ExtractSlice>(ir);
    is_view.then(|| op.operand(ir, 0))
}

/// The size of a tensor, where an unknown dimension counts as a typical one.
pub(super) fn bytes(ir: &Ir, tensor: Value) -> u64 {
    const TYPICAL: u64 = 64;
    let ty = tensor.ty(ir);
    let Some(shape) = ty.ranked_shape(ir).filter(|_| ty.is_tensor(ir)) else { return 0 };
    let element = ty.element(ir).byte_size(ir).unwrap_or(8);
    // Sums of sizes must not overflow.
    shape.iter().fold(element, |all, &size| all.saturating_mul(size.try_into().unwrap_or(TYPICAL))).min(1 << 40)
}

/// The memory that a function must find for a tensor. Constants and arguments are there anyway.
pub(super) fn own_bytes(ir: &Ir, tensor: Value) -> u64 {
    /// The reshapes that are followed to the op that computes a tensor. Past it, the last of them counts as that op.
    const VIEWS_TO_A_PRODUCER: Limit = Limit::new("views-to-a-producer", 4);
    let root = VIEWS_TO_A_PRODUCER
        .take(std::iter::successors(Some(tensor), |&view| viewed(ir, view)))
        .last()
        .unwrap_or(tensor);
    let is_computed = root.defining_op(ir).is_some_and(|op| op.constant(ir).is_none() && !op.is::<Empty>(ir));
    if is_computed { bytes(ir, root) } else { 0 }
}
