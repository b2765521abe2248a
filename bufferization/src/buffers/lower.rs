//! Spells reallocations and clones as allocations and copies.

use purlin_arith::{CmpI, CmpIPredicate};
use purlin_bufferization_ops::CloneBuffer;
use purlin_interfaces::{Mixed, Slice, index_constant, size_of};
use purlin_ir::{Op, Result, Rewriter, Type, Value};
use purlin_memref::{self as memref, Realloc, ReinterpretCast};
use purlin_scf::If;

use crate::{all_of, emit};

/// Expands each `memref.realloc`. Where the buffer grows, the old one is freed if `frees` says so of the result.
pub fn expand_reallocs(rw: &mut Rewriter, root: Op, frees: impl Fn(Value) -> bool) {
    for op in all_of::<Realloc>(rw, root) {
        rw.before(op.op());
        let (old, ty) = (op.source(rw), op.result(rw).ty(rw));
        let old_size = match old.ty(rw).shape(rw)[0] {
            purlin_ir::DYNAMIC => {
                let first = index_constant(rw, 0);
                memref::Dim::build(rw, old, first).result(rw).into()
            }
            size => Mixed::Static(size),
        };
        let new_size = op.size(rw).map_or(Mixed::Static(ty.shape(rw)[0]), Mixed::Dynamic);
        let (have, want) = (old_size.materialize(rw), new_size.materialize(rw));
        let grows = CmpI::build(rw, have, want, CmpIPredicate::Ult).result(rw);
        let resized = If::create(rw, &[ty], grows, |rw, grows| {
            if !grows {
                let (sizes, dynamic) = Mixed::split(&[new_size]);
                return ReinterpretCast::build(rw, ty, old, &[], &dynamic, &[], &[0], &sizes, &[1])
                    .op()
                    .results(rw)
                    .into();
            }
            let new = emit::allocate(rw, ty, op.alignment(rw).unwrap_or(0) as u64, |_, _| new_size);
            let start = Slice::dense([Mixed::Static(0)][..].into(), [old_size][..].into());
            // A buffer that certainly does not grow never gets here, and its old size might not fit.
            if new_size.constant(rw).is_none_or(|new| old_size.constant(rw).unwrap_or(0).max(1) <= new) {
                let part = emit::subview(rw, new, &start, &[old_size.or_dynamic()]);
                emit::copy(rw, old, part);
            }
            if frees(op.result(rw)) {
                memref::Dealloc::build(rw, old);
            }
            [new][..].into()
        });
        rw.replace_op_with(op.op(), resized);
    }
}

/// Lowers each `bufferization.dealloc` and `bufferization.clone` in `root` to memref ops.
pub fn lower_to_memrefs(rw: &mut Rewriter, root: Op) -> Result {
    crate::dealloc::lower_deallocations(rw, root)?;
    lower_clones(rw, root)
}

/// Replaces each `bufferization.clone` by an allocation and a copy.
pub(crate) fn lower_clones(rw: &mut Rewriter, root: Op) -> Result {
    for op in all_of::<CloneBuffer>(rw, root) {
        rw.before(op.op());
        let (source, ty) = (op.input(rw), op.output(rw).ty(rw));
        let new = if ty.is_ranked(rw) {
            allocate_with_layout(rw, source, ty)
                .ok_or_else(|| op.op().error(rw, "has a layout that no allocation can give"))?
        } else {
            emit::allocate_unranked(rw, source, ty, 0)
        };
        emit::copy(rw, source, new);
        rw.replace_op(op.op(), &[new]);
    }
    Ok(())
}

/// A buffer of type `ty` with the sizes of `like`. Fixed strides that leave gaps get a flat allocation to span.
fn allocate_with_layout(rw: &mut Rewriter, like: Value, ty: Type) -> Option<Value> {
    let contiguous = emit::contiguous_type(rw, ty, ty.memory_space(rw));
    if emit::always_fits(rw, contiguous, ty) {
        let new = emit::allocate(rw, contiguous, 0, |rw, dim| size_of(rw, like, dim));
        return Some(memref::Cast::to(rw, ty, new));
    }
    let ((strides, offset), sizes) = (ty.strides_and_offset(rw)?, purlin_ir::Shape::from_slice(ty.shape(rw)));
    let offset = if offset == purlin_ir::DYNAMIC { 0 } else { offset };
    purlin_interfaces::require(sizes.iter().chain(&strides).chain([&offset]).all(|number| *number >= 0))?;
    let span = sizes
        .iter()
        .zip(&strides)
        .try_fold(offset + 1, |span, (size, stride)| span.checked_add((size - 1).max(0).checked_mul(*stride)?))?;
    let flat = emit::allocate(rw, contiguous.with_shape(rw, &[span]), 0, |_, _| span.into());
    let exact = memref::types::strided(rw, ty, &sizes, &strides, offset);
    let view = ReinterpretCast::build(rw, exact, flat, &[], &[], &[], &[offset], &sizes, &strides).result(rw);
    Some(memref::Cast::to(rw, ty, view))
}
