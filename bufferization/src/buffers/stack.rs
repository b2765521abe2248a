//! Shortens the lives of heap buffers: by moving their frees up, or by putting them on the stack.

use purlin_interfaces::RegionBranch;
use purlin_ir::{Ir, Op, OpState, Point, Rewriter, Traits, Type, Value};
use purlin_memref::{Alloc, Alloca, Dealloc, Rank};

use super::aliases::{Aliases, is_free, is_stored};
use crate::all_of;
use crate::edges::is_loop;

/// Moves each free of an allocation in its own block to just after the last use of any alias.
pub(crate) fn free_early(rw: &mut Rewriter, root: Op) {
    let aliases = Aliases::new(rw, root);
    for free in all_of::<Dealloc>(rw, root).into_iter().map(Op::from) {
        let (buffer, block) = (free.operand(rw, 0), free.parent_block(rw));
        let is_new = |op: &Op| op.parent_block(rw) == block && crate::dealloc::is_allocated(rw, *op, buffer);
        let (Some(allocation), Some(block)) = (buffer.defining_op(rw).filter(is_new), block) else { continue };
        let mut uses = aliases
            .of(rw, buffer, |_| true)
            .flat_map(|alias| alias.uses(rw))
            .filter(|operand| operand.user(rw) != free);
        let last = uses.try_fold(allocation, |last, operand| {
            let escapes =
                is_stored(rw, operand) || operand.user(rw).is::<purlin_memref::ExtractAlignedPointerAsIndex>(rw);
            let user = block.ancestor_of(rw, operand.user(rw)).filter(|user| !escapes && user.is_before(rw, free))?;
            Some(if last.is_before(rw, user) { user } else { last })
        });
        drop(uses);
        last.into_iter().for_each(|last| rw.move_op(free, Point::after(rw, last)));
    }
}

/// How large a buffer on the stack may be.
#[derive(Clone, Copy)]
pub(crate) struct StackLimits {
    pub bytes: u64,
    /// For a buffer whose sizes are ranks of other buffers.
    pub rank: usize,
}

pub(crate) fn promote_to_stack(rw: &mut Rewriter, root: Op, limits: StackLimits) {
    let aliases = Aliases::new(rw, root);
    let mut promoted = all_of::<Alloc>(rw, root).into_iter().map(Op::from).collect::<Vec<_>>();
    promoted.retain(|op| is_small(rw, *op, limits) && stays_in_scope(rw, &aliases, op.result(rw, 0)));
    for op in promoted {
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

/// Whether nothing frees the buffer, and it dies before the stack frame that it would be in.
fn stays_in_scope(ir: &Ir, aliases: &Aliases, buffer: Value) -> bool {
    let mut regions = buffer.parent_region(ir).into_iter().flat_map(|region| region.ancestors(ir));
    let is_passed_through = |op: Op| {
        !op.has(ir, Traits::ALLOCATION_SCOPE) && op.model::<dyn RegionBranch>(ir).is_some() && !is_loop(ir, op)
    };
    let scope = regions.find(|region| !region.parent_op(ir).is_some_and(is_passed_through));
    let Some(scope) =
        scope.filter(|region| region.parent_op(ir).is_some_and(|op| op.has(ir, Traits::ALLOCATION_SCOPE)))
    else {
        return false;
    };
    aliases.of(ir, buffer, |_| true).flat_map(|alias| alias.uses(ir)).all(|operand| {
        let user = operand.user(ir);
        let leaves =
            user.has(ir, Traits::TERMINATOR) && user.successors(ir).is_empty() && user.parent_region(ir) == Some(scope);
        !leaves && !is_free(ir, operand) && !is_stored(ir, operand)
    })
}
