//! The vocabulary that this crate's algorithms write: allocations, copies, casts and frees.

use purlin_bufferization_ops::CloneBuffer;
use purlin_interfaces::{Mixed, MixedList, Slice, folded, index_constant};
use purlin_ir::{DYNAMIC, Ir, Op, Rewriter, Shape, Type, Value, Values};
use purlin_memref::{self as memref, types};

/// The contiguous memref type with the shape and elements of a ranked tensor or memref.
pub fn contiguous_type(ir: &Ir, like: Type, space: Option<purlin_ir::Attr>) -> Type {
    match like.ranked_shape(ir) {
        Some(shape) => Type::memref(ir, shape, like.element(ir), None, space),
        None => Type::unranked_memref(ir, like.element(ir), space),
    }
}

/// The memref type that any buffer of this shape and memory space can be cast to.
pub fn dynamic_type(ir: &Ir, like: Type, space: Option<purlin_ir::Attr>) -> Type {
    let contiguous = contiguous_type(ir, like, space);
    match like.ranked_shape(ir) {
        Some(shape) => types::strided(ir, contiguous, shape, &Shape::from_elem(DYNAMIC, shape.len()), DYNAMIC),
        None => contiguous,
    }
}

/// One size of a ranked buffer.
pub fn size(rw: &mut Rewriter, buffer: Value, dim: usize) -> Mixed {
    match buffer.ty(rw).shape(rw)[dim] {
        DYNAMIC => {
            let dim = index_constant(rw, dim as i64);
            let size = memref::Dim::build(rw, buffer, dim);
            folded(rw, size).into()
        }
        size => size.into(),
    }
}

/// All sizes of a ranked buffer.
pub fn sizes(rw: &mut Rewriter, buffer: Value) -> MixedList {
    (0..buffer.ty(rw).rank(rw)).map(|dim| size(rw, buffer, dim)).collect()
}

/// A new buffer of a contiguous type. `size` gives each size that the type leaves open.
pub fn allocate(
    rw: &mut Rewriter,
    ty: Type,
    alignment: u64,
    mut size: impl FnMut(&mut Rewriter, usize) -> Mixed,
) -> Value {
    let open: Vec<usize> = ty.dynamic_dims(rw).collect();
    let sizes: Values = open.into_iter().map(|dim| size(rw, dim).materialize(rw)).collect();
    let allocation = memref::Alloc::build(rw, ty, &sizes, &[]);
    allocation.set_alignment(rw, (alignment > 0).then_some(alignment as i64));
    allocation.memref(rw)
}

/// A new contiguous buffer with the sizes and the memory space of another.
pub fn allocate_like(rw: &mut Rewriter, buffer: Value, alignment: u64) -> Value {
    let ty = buffer.ty(rw);
    if !ty.is_ranked(rw) {
        return allocate_unranked(rw, buffer, ty, alignment);
    }
    allocate(rw, contiguous_type(rw, ty, ty.memory_space(rw)), alignment, |rw, dim| size(rw, buffer, dim))
}

/// Copies all elements.
pub fn copy(rw: &mut Rewriter, from: Value, to: Value) -> Op {
    memref::CopyBuffer::build(rw, from, to).op()
}

/// Whether every buffer of one type has the layout and memory space that another type promises.
pub fn always_fits(ir: &Ir, from: Type, to: Type) -> bool {
    let keeps = |from: i64, to: i64| to == DYNAMIC || from == to;
    let layout_fits = || match (from.strides_and_offset(ir), to.strides_and_offset(ir)) {
        // The strides of a contiguous type follow from its sizes, also where they are not constants.
        _ if to.is_ranked(ir) && to.layout(ir).is_none() && to.dynamic_dims(ir).any(|dim| dim > 0) => {
            from.is_ranked(ir) && from.layout(ir).is_none()
        }
        (Some((from, start)), Some((to, wanted))) => {
            keeps(start, wanted) && from.iter().zip(&to).all(|(a, b)| keeps(*a, *b))
        }
        _ => !to.is_ranked(ir) || to == dynamic_type(ir, to, to.memory_space(ir)),
    };
    from == to || types::are_cast_compatible(ir, from, to) && layout_fits()
}

/// New memory with the sizes of a buffer, if that can be cast to `ty`.
pub fn allocate_for(rw: &mut Rewriter, buffer: Value, ty: Type, alignment: u64) -> Option<Value> {
    let contiguous = contiguous_type(rw, ty, ty.memory_space(rw));
    let fits = buffer.ty(rw).is_ranked(rw) && ty.is_ranked(rw) && always_fits(rw, contiguous, ty);
    fits.then(|| allocate(rw, contiguous, alignment, |rw, dim| size(rw, buffer, dim)))
}

/// A copy of a buffer in new memory, under a type of its shape, and the op that copies.
pub fn duplicate(rw: &mut Rewriter, buffer: Value, ty: Type, alignment: u64) -> (Value, Op) {
    let Some(new) = allocate_for(rw, buffer, ty, alignment) else {
        let clone = CloneBuffer::build(rw, ty, buffer);
        return (clone.output(rw), clone.op());
    };
    let copy = copy(rw, buffer, new);
    (memref::Cast::to(rw, ty, new), copy)
}

/// A view of a part of a buffer, with unit dimensions dropped to give `shape`.
pub fn subview(rw: &mut Rewriter, buffer: Value, slice: &Slice, shape: &[i64]) -> Value {
    memref::SubView::typed(rw, subview_type(rw, buffer.ty(rw), slice, shape), buffer, slice).result(rw)
}

/// The type of [`subview`].
pub fn subview_type(ir: &Ir, buffer: Type, slice: &Slice, shape: &[i64]) -> Type {
    let whole = memref::SubView::type_for(ir, buffer, slice);
    types::rank_reduced(ir, whole, shape).unwrap_or(whole)
}

/// Frees the allocation that a buffer is, or is a view of.
pub fn free(rw: &mut Rewriter, buffer: Value) {
    let is_view = buffer.ty(rw).layout(rw).is_some()
        && buffer.ty(rw).strides_and_offset(rw).is_some()
        && buffer.defining_op(rw).is_none_or(|op| !op.is::<memref::Alloc>(rw) && !op.is::<CloneBuffer>(rw));
    let whole = if is_view { memref::ExtractStridedMetadata::build(rw, buffer).base_buffer(rw) } else { buffer };
    memref::Dealloc::build(rw, whole);
}

/// Counts the elements at run time, and gives a flat allocation the shape of `like`, as the unranked type `ty`.
pub fn allocate_unranked(rw: &mut Rewriter, like: Value, ty: Type, alignment: u64) -> Value {
    let [zero, one] = [0, 1].map(|value| index_constant(rw, value));
    let rank = memref::Rank::build(rw, like);
    let is_repeated = purlin_interfaces::repeats_in_stack_frame(rw, rank.op());
    let rank = rank.result(rw);
    let list = Type::memref(rw, &[DYNAMIC], Type::INDEX, None, None);
    let shape = if is_repeated {
        allocate(rw, list, 0, |_, _| rank.into())
    } else {
        memref::Alloca::build(rw, list, &[rank], &[]).memref(rw)
    };
    let counting = purlin_scf::For::create(rw, [zero, rank, one], &[one], |rw, dim, count| {
        let size = memref::Dim::build(rw, like, dim).result(rw);
        memref::Store::build(rw, size, shape, &[dim]);
        Values::from_slice(&[purlin_arith::MulI::build(rw, count[0], size).result(rw)])
    });
    let count = counting.op().result(rw, 0);
    let flat = Type::memref(rw, &[DYNAMIC], ty.element(rw), None, ty.memory_space(rw));
    let flat = allocate(rw, flat, alignment, |_, _| count.into());
    let shaped = memref::Reshape::build(rw, ty, flat, shape).result(rw);
    if is_repeated {
        memref::Dealloc::build(rw, shape);
    }
    shaped
}
