//! Each view as a base buffer and numbers.

use purlin_affine::apply;
use purlin_arith::{CmpI, CmpIPredicate, Constant, IndexCast, Select};
use purlin_interfaces::{Mixed, MixedList, Slice, require, sizes_of, view_source};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Context, DYNAMIC, Op, Rewriter, Type, Value, Values};
use purlin_memref::*;
use purlin_passes::PatternSet;

/// Where the elements of a memref lie in the buffer that it is a view of.
#[derive(Clone, Debug)]
pub struct StridedLayout {
    /// The start of the buffer, as a memref of rank 0.
    pub base: Value,
    /// The position of the first element.
    pub offset: Mixed,
    /// The size of each dimension.
    pub sizes: MixedList,
    /// The distance between neighbours in each dimension.
    pub strides: MixedList,
}

pub(super) fn product(rw: &mut Rewriter, lhs: Mixed, rhs: Mixed) -> Mixed {
    apply(rw, AffineExpr::symbol(0) * AffineExpr::symbol(1), &[lhs, rhs])
}

/// `start + count * step`.
pub(super) fn advanced(rw: &mut Rewriter, start: Mixed, count: Mixed, step: Mixed) -> Mixed {
    apply(rw, AffineExpr::symbol(0) + AffineExpr::symbol(1) * AffineExpr::symbol(2), &[start, count, step])
}

/// The strides of dimensions that lie densely in one another, from the stride of the innermost.
fn dense_strides(rw: &mut Rewriter, sizes: &[Mixed], innermost: Mixed) -> MixedList {
    let mut strides = MixedList::from_elem(innermost, sizes.len());
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = product(rw, strides[dim], sizes[dim]);
    }
    strides
}

impl StridedLayout {
    /// Builds the layout of a strided memref. What its type says is static.
    pub fn of(rw: &mut Rewriter, memref: Value) -> Self {
        let op = ExtractStridedMetadata::build(rw, memref);
        let mixed = |values: &[Value]| values.iter().map(|&value| value.into()).collect();
        let layout = Self {
            base: op.base_buffer(rw),
            offset: op.offset(rw).into(),
            sizes: mixed(op.sizes(rw)),
            strides: mixed(op.strides(rw)),
        };
        layout.refined_by(rw, memref.ty(rw))
    }

    fn refined_by(mut self, ctx: &Context, ty: Type) -> Self {
        let (strides, offset) = ty.strides_and_offset(ctx).unwrap_or_default();
        let numbers = self.sizes.iter_mut().chain(&mut self.strides).chain([&mut self.offset]);
        for (number, &known) in numbers.zip(ty.shape(ctx).iter().chain(&strides).chain([&offset])) {
            if known != DYNAMIC {
                *number = known.into();
            }
        }
        self
    }

    /// Builds the view of a type that has this layout.
    pub fn view(self, rw: &mut Rewriter, ty: Type) -> Value {
        let Self { base, offset, sizes, strides } = self.refined_by(rw, ty);
        reinterpret(rw, ty, base, Slice { offsets: [offset][..].into(), sizes, strides })
    }
}

/// The op wants a number to be an operand wherever its type has a `?`.
fn reinterpret(rw: &mut Rewriter, ty: Type, source: Value, mut layout: Slice) -> Value {
    let (strides, offset) = ty.strides_and_offset(rw).unwrap_or_default();
    let known: Vec<i64> = ty.shape(rw).iter().copied().chain(strides).chain([offset]).collect();
    for (number, known) in layout.sizes.iter_mut().chain(&mut layout.strides).chain(&mut layout.offsets).zip(known) {
        *number = if known == DYNAMIC { number.materialize(rw).into() } else { known.into() };
    }
    ReinterpretCast::typed(rw, ty, source, &layout).0.result(rw, 0)
}

/// The patterns of `--expand-strided-metadata`. The only views that they leave of a strided memref are casts.
pub fn metadata_expansions(ctx: &Context) -> PatternSet {
    let mut patterns = PatternSet::default();
    patterns.add_for(ctx, &[SubView::DEF, ExpandShape::DEF, CollapseShape::DEF], expand_view);
    patterns.add(ctx, resolve_metadata);
    patterns.add(ctx, pointer_of_view);
    patterns
}

/// Rewrites a `subview`, an `expand_shape` or a `collapse_shape` as a `memref.reinterpret_cast`.
pub fn expand_view(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (source, ty) = (op.operand(rw, 0), op.result(rw, 0).ty(rw));
    source.ty(rw).strides_and_offset(rw).and(ty.strides_and_offset(rw))?;
    let mut layout = StridedLayout::of(rw, source);
    let (sizes, strides) = (std::mem::take(&mut layout.sizes), std::mem::take(&mut layout.strides));
    if let Some(subview) = op.cast::<SubView>(rw) {
        let (slice, dropped) = (subview.slice(rw), subview.dropped_dims(rw));
        for (dim, &stride) in strides.iter().enumerate() {
            layout.offset = advanced(rw, layout.offset, slice.offsets[dim], stride);
            if !dropped[dim] {
                layout.sizes.push(slice.sizes[dim]);
                layout.strides.push(product(rw, stride, slice.strides[dim]));
            }
        }
    } else if let Some(expand) = op.cast::<ExpandShape>(rw) {
        layout.sizes = expand.result_sizes(rw);
        for (group, &stride) in expand.groups(rw).iter().zip(&strides) {
            layout.strides.extend(dense_strides(rw, &layout.sizes[group.clone()], stride));
        }
        layout.strides.resize(layout.sizes.len(), 1.into());
    } else {
        let is_dense = source.ty(rw).layout(rw).is_none();
        for group in CollapseShape(op).groups(rw).iter() {
            layout.sizes.push(sizes[group.clone()].iter().fold(1.into(), |all, &size| product(rw, all, size)));
            let (sizes, strides) = (&sizes[group.clone()], &strides[group.clone()]);
            layout.strides.push(if is_dense {
                strides[strides.len() - 1]
            } else {
                collapsed_stride(rw, sizes, strides)
            });
        }
    }
    let view = layout.view(rw, ty);
    rw.replace_op(op, &[view]);
    Some(())
}

/// The stride of the innermost dimension that has more than one index. Any other may have any stride.
fn collapsed_stride(rw: &mut Rewriter, sizes: &[Mixed], strides: &[Mixed]) -> Mixed {
    let mut stride = strides[0];
    for (&size, &own) in sizes.iter().zip(strides).skip(1) {
        stride = match size {
            Mixed::Static(1) => stride,
            Mixed::Static(_) => own,
            Mixed::Dynamic(size) => {
                let (one, [outer, own]) = (Constant::index(rw, 1), [stride, own].map(|it| it.materialize(rw)));
                let is_unit = CmpI::build(rw, size, one, CmpIPredicate::Eq).result(rw);
                Select::build(rw, is_unit, outer, own).result(rw).into()
            }
        };
    }
    stride
}

/// Answers for a memref whose op spells out its layout, or passes on that of its operand.
fn resolve_metadata(rw: &mut Rewriter, op: ExtractStridedMetadata) -> Option<()> {
    let (memref, base_type) = (op.source(rw), op.base_buffer(rw).ty(rw));
    let producer = memref.defining_op(rw)?;
    let is_strided = |rw: &Rewriter| producer.operand(rw, 0).ty(rw).strides_and_offset(rw).is_some();
    let layout = if producer.is::<Allocation>(rw) || producer.is::<GetGlobal>(rw) {
        require(memref.ty(rw).layout(rw).is_none())?;
        let sizes = producer
            .cast::<Allocation>(rw)
            .map(|allocation| allocation.sizes(rw))
            .unwrap_or_else(|| sizes_of(rw, memref));
        let start = Slice { offsets: [0.into()][..].into(), ..Slice::default() };
        let base = if memref.ty(rw) == base_type { memref } else { reinterpret(rw, base_type, memref, start) };
        StridedLayout { base, offset: 0.into(), strides: dense_strides(rw, &sizes, 1.into()), sizes }
    } else if let Some(cast) = producer.cast::<ReinterpretCast>(rw).filter(|_| is_strided(rw)) {
        let Slice { offsets, sizes, strides } = cast.layout(rw);
        let source = producer.operand(rw, 0);
        // The base of a new buffer is this very cast, to rank 0.
        require(
            !source.defining_op(rw).is_some_and(|it| it.is::<Allocation>(rw) || it.is::<GetGlobal>(rw))
                || memref.ty(rw) != base_type,
        )?;
        StridedLayout { base: StridedLayout::of(rw, source).base, offset: offsets[0], sizes, strides }
    } else if producer.is::<ExtractStridedMetadata>(rw) {
        StridedLayout { base: memref, offset: 0.into(), sizes: MixedList::new(), strides: MixedList::new() }
    } else if (producer.is::<Cast>(rw) || producer.is::<AssumeAlignment>(rw) || producer.is::<MemorySpaceCast>(rw))
        && is_strided(rw)
    {
        let mut layout = StridedLayout::of(rw, producer.operand(rw, 0)).refined_by(rw, memref.ty(rw));
        if layout.base.ty(rw) != base_type {
            layout.base = MemorySpaceCast::build(rw, base_type, layout.base).dest(rw);
        }
        layout
    } else {
        return None;
    };
    let numbers = [&layout.offset].into_iter().chain(&layout.sizes).chain(&layout.strides);
    let results: Values = [layout.base].into_iter().chain(numbers.map(|number| number.materialize(rw))).collect();
    rw.replace_op(op.0, &results);
    Some(())
}

/// A `memref.view` moves the pointer, and a cast of the memory space may change it. Other views share it.
fn pointer_of_view(rw: &mut Rewriter, op: ExtractAlignedPointerAsIndex) -> Option<()> {
    let view = op.source(rw).defining_op(rw)?;
    require(!view.is::<View>(rw) && !view.is::<MemorySpaceCast>(rw))?;
    op.set_source(rw, view_source(rw, op.source(rw))?);
    Some(())
}

/// Rewrites a `memref.reshape` to a known rank as a `memref.reinterpret_cast`.
pub fn expand_reshape(rw: &mut Rewriter, op: Reshape) -> Option<()> {
    let (ty, shape) = (op.result(rw).ty(rw), op.shape(rw));
    let mut sizes: MixedList = ty.ranked_shape(rw)?.iter().map(|&size| size.into()).collect();
    for (size, dim) in sizes.iter_mut().zip(0..).filter(|(size, _)| **size == DYNAMIC.into()) {
        let dim = Constant::index(rw, dim);
        let given = Load::build(rw, shape, &[dim]).result(rw);
        *size = if given.ty(rw) == Type::INDEX { given } else { IndexCast::build(rw, Type::INDEX, given).result(rw) }
            .into();
    }
    let layout = Slice { offsets: [0.into()][..].into(), strides: dense_strides(rw, &sizes, 1.into()), sizes };
    let view = reinterpret(rw, ty, op.source(rw), layout);
    rw.replace_op(op.0, &[view]);
    Some(())
}
