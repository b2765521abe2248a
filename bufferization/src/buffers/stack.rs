//! Shortens the lives of heap buffers: by moving their frees up, or by putting them on the stack.

use purlin_interfaces::{RegionBranch, is_loop, releases_stack};
use purlin_ir::pass::PassOptions;
use purlin_ir::{Block, Ir, Op, OpState, Point, Region, Rewriter, Type, Value};
use purlin_memref::{Alloc, Alloca, Dealloc, Rank};
use rustc_hash::FxHashSet;

use super::escape::{EscapeAnalysis, depth, exits};
use super::order::{Order, Span, blocks_in_cycles};
use crate::all_of;
use crate::lifecycle::{is_allocated, stored_by};
use purlin_dataflow::{Scope, ViewFlow};

/// Moves each free of an allocation in its own block to just after the last use of any alias.
pub(crate) fn free_early(rw: &mut Rewriter, root: Op) {
    let mut frees = all_of::<Dealloc>(rw, root);
    frees.retain(|free| {
        let buffer = free.memref(rw);
        is_allocated(rw, buffer) && buffer.parent_block(rw) == free.op().parent_block(rw)
    });
    if frees.is_empty() {
        return;
    }
    let (flow, order) = (ViewFlow::new(rw, root, Scope::WithinFunctions), Order::new(rw, root));
    // A buffer that is stored or exposed can be used without being named.
    let exposed = |op: Op| stored_by(rw, op).into_iter().chain(purlin_interfaces::exposed_by(rw, op));
    let unseen = flow.sources(root.walk(rw).flat_map(exposed).collect(), |_, _| true);
    frees.retain(|free| !unseen.contains(&free.memref(rw)));
    let span = |value| order.span(rw, value, |user| !user.is::<Dealloc>(rw));
    let spans = flow.summarize(frees.iter().map(|free| free.memref(rw)), span, Span::join);
    for (free, span) in frees.into_iter().map(Op::from).zip(spans) {
        let last = span.and_then(|span| free.parent_block(rw)?.ancestor_of(rw, span.last.1));
        if let Some(last) = last.filter(|last| last.is_before(rw, free)) {
            rw.move_op(free, Point::after(rw, last));
        }
    }
}

/// How large a buffer on the stack may be.
#[derive(Clone, Copy, PassOptions)]
pub(crate) struct StackLimits {
    /// The largest static buffer to promote.
    #[option(name = "max-alloc-size-in-bytes", default = "1024")]
    bytes: u64,
    /// The highest rank of a dynamic buffer to promote.
    #[option(name = "max-rank-of-allocated-memref", default = "1")]
    rank: usize,
}

/// Makes a stack allocation of each small one that nothing frees, and that dies before its stack frame.
pub(crate) fn promote_to_stack(rw: &mut Rewriter, root: Op, limits: StackLimits) {
    let mut small: Vec<Op> = all_of::<Alloc>(rw, root).into_iter().map(Op::from).collect();
    small.retain(|op| is_small(rw, *op, limits));
    if small.is_empty() {
        return;
    }
    let (escapes, in_cycles) = (EscapeAnalysis::new(rw, root), blocks_in_cycles(rw, root));
    let outermost_left =
        |value: Value| exits(rw, value).map(|(_, region)| depth(rw, region)).min().unwrap_or(usize::MAX);
    let left = escapes.flow.summarize(small.iter().map(|op| op.result(rw, 0)), outermost_left, usize::min);
    let stays = |&(op, left): &(Op, usize)| {
        !escapes.is_released(rw, op.result(rw, 0))
            && stack_frame(rw, op, &in_cycles).is_some_and(|frame| depth(rw, frame) < left)
    };
    for (op, _) in small.into_iter().zip(left).filter(stays).collect::<Vec<_>>() {
        rw.before(op);
        let mut state = OpState::like(rw, op);
        state.def = Alloca::DEF;
        let on_stack = rw.create(state);
        rw.replace_op_with(op, on_stack);
    }
}

fn is_small(ir: &Ir, allocation: Op, limits: StackLimits) -> bool {
    let ty: Type = allocation.result(ir, 0).ty(ir);
    let bits = || ty.element(ir).bit_width(ir).map(u64::from).or_else(|| Some(8 * ty.element(ir).byte_size(ir)?));
    match ty.element_count(ir) {
        Some(count) => bits().is_some_and(|bits| bits.saturating_mul(count as u64) <= limits.bytes.saturating_mul(8)),
        None => {
            let sizes = allocation.operands(ir);
            ty.rank(ir) <= limits.rank
                && !sizes.is_empty()
                && sizes.iter().all(|size| size.defined_by::<Rank>(ir).is_some())
        }
    }
}

/// The region whose stack frame an op would allocate in, if the op runs at most once in it.
fn stack_frame(ir: &Ir, op: Op, in_cycles: &FxHashSet<Block>) -> Option<Region> {
    for inner in op.ancestors(ir) {
        let parent = inner.parent_block(ir).filter(|block| !in_cycles.contains(block))?.parent_op(ir)?;
        if releases_stack(ir, parent) {
            return inner.parent_region(ir);
        }
        if parent.model::<dyn RegionBranch>(ir).is_none() || is_loop(ir, parent) {
            break;
        }
    }
    None
}
