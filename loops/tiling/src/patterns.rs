//! Ops on tensors and buffers as plainer ones, for sets of patterns.

use purlin_interfaces::{require, sizes_of};
use purlin_ir::{Op, Rewriter};
use purlin_memref::{Alloc, Alloca, Allocation, Dealloc};
use purlin_tensor::{Cast, Concat, Empty, InsertSlice};

use crate::build::from_origin;
use crate::index;

/// Rewrites a concatenation as insertions into an empty tensor.
pub fn decompose_concat(rw: &mut Rewriter, op: Concat) -> Option<()> {
    let (dim, ty, inputs) = (op.dim(rw) as usize, op.result(rw).ty(rw), op.0.operands(rw).to_vec());
    require(inputs.iter().all(|it| !it.ty(rw).shape(rw).contains(&0)))?;
    let (mut parts, mut end) = (Vec::new(), 0.into());
    for &input in &inputs {
        let mut part = from_origin(sizes_of(rw, input));
        part.offsets[dim] = end;
        end = index::add(rw, end, part.sizes[dim]);
        parts.push(part);
    }
    let mut sizes = parts[0].sizes.clone();
    sizes[dim] = end;
    let empty = Empty::of(rw, &sizes, ty.element(rw));
    let whole = inputs
        .iter()
        .zip(&parts)
        .fold(empty, |whole, (&input, part)| InsertSlice::of(rw, input, whole, part).result(rw));
    let whole = Cast::to(rw, ty, whole);
    rw.replace_op(op.0, &[whole]);
    Some(())
}

/// Moves to the stack an allocation that is freed in its own block, and has fewer bytes than a limit if there is one.
pub fn move_to_stack(rw: &mut Rewriter, op: Alloc, limit: Option<u64>) -> Option<()> {
    let (op, ty) = (Op::from(op), op.memref(rw).ty(rw));
    let bytes = || ty.element(rw).byte_size(rw)?.checked_mul(ty.element_count(rw)? as u64);
    require(limit.is_none_or(|limit| bytes().is_some_and(|bytes| bytes < limit)))?;
    let free =
        op.result(rw, 0).users(rw).find(|it| it.is::<Dealloc>(rw) && it.parent_block(rw) == op.parent_block(rw))?;
    let (sizes, symbols) = (Allocation(op).dynamic_sizes(rw).to_vec(), Allocation(op).symbol_operands(rw).to_vec());
    let new = Allocation::build(rw, Alloca::DEF, ty, &sizes, &symbols).0;
    rw.set_attr(new, "alignment", op.attr(rw, "alignment"));
    rw.erase_op(free);
    rw.replace_op_with(op, new);
    Some(())
}

/// Erases each allocation in `root` that is only written, with its views and the ops that write it.
pub fn erase_unread_buffers(rw: &mut Rewriter, root: Op) {
    for op in root.walk(rw).filter(|op| op.is::<Allocation>(rw)).collect::<Vec<_>>() {
        let (mut doomed, mut next) = (vec![op], 0);
        let mut is_unread = true;
        while let Some(&maker) = doomed.get(next).filter(|_| is_unread) {
            for operand in maker.results(rw).iter().flat_map(|it| it.uses(rw)) {
                let user = operand.user(rw);
                let stores = ["memref.store", "affine.store", "vector.store", "vector.transfer_write", "memref.copy"]
                    .contains(&user.name(rw));
                let is_view = user.results(rw).len() == 1
                    && purlin_interfaces::view_source(rw, user.result(rw, 0)) == Some(operand.value(rw));
                is_unread &= is_view
                    || user.is::<Dealloc>(rw)
                    || stores
                        && user.operand(rw, 0) != operand.value(rw)
                        && purlin_vector::Mask::around(rw, user).is_none();
                doomed.push(user);
            }
            next += 1;
        }
        if is_unread {
            doomed.into_iter().rev().for_each(|op| rw.erase_op(op));
        }
    }
}

/// Adds the patterns by which a slice drops or adds dimensions of size one itself, in place of a reshape.
pub fn add_unit_reshape_folds(patterns: &mut purlin_passes::PatternSet, ctx: &purlin_ir::Context) {
    use purlin_tensor::{CollapseShape, ExpandShape, ExtractSlice, Insertion};
    // Whether a slice can have this type, and the reshape between the two changes only dimensions of size one.
    let fits = |rw: &Rewriter, slice: &purlin_interfaces::Slice, old: purlin_ir::Type, new: purlin_ir::Type| {
        let (full, others) = (purlin_interfaces::Mixed::split(&slice.sizes).0, |it: &&i64| **it != 1);
        let mut sizes = full.iter();
        old.shape(rw).iter().filter(others).eq(new.shape(rw).iter().filter(others))
            && new.dynamic_dims(rw).count() <= 1
            && new.shape(rw).iter().all(|size| sizes.any(|it| it == size))
    };
    let reshapes = [CollapseShape::DEF, ExpandShape::DEF];
    patterns.add_for(ctx, &reshapes, move |rw, op| {
        let (slice, ty): (ExtractSlice, _) = (op.operand(rw, 0).defining_op(rw)?.cast(rw)?, op.result(rw, 0).ty(rw));
        require(fits(rw, &slice.slice(rw), slice.result(rw).ty(rw), ty))?;
        let new = ExtractSlice::typed(rw, ty, slice.0.operand(rw, 0), &slice.slice(rw));
        rw.replace_op_with(op, new);
        Some(())
    });
    patterns.add(ctx, move |rw, op: Insertion| {
        let source = op.source(rw).defining_op(rw).filter(|it| reshapes.contains(&it.def(rw)))?.operand(rw, 0);
        require(fits(rw, &op.slice(rw), op.source(rw).ty(rw), source.ty(rw)))?;
        rw.set_operand(op.0, 0, source);
        Some(())
    });
}
