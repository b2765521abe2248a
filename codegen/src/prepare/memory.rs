//! The memref ops that the emitter does not know, in terms of those that it does.

use purlin_arith::{Constant, DivUI, MaxSI, RemUI, Select};
use purlin_func::Func;
use purlin_interfaces::{Mixed, MixedList, require};
use purlin_ir::{DYNAMIC, Mapping, Op, OpState, Point, Rewriter, Type, Value, Values};
use purlin_lowering::{StridedLayout, expand_ops};
use purlin_memref as memref;
use purlin_passes::PatternSet;

use super::ranks;
use crate::indices::{advanced, ends, is_empty, product, sum};

/// Leaves no scope, and makes each copy a structured op.
pub(super) fn simplify_copies(rw: &mut Rewriter, root: Op) {
    let mut patterns = PatternSet::default();
    patterns.add(rw, dissolve_scope);
    patterns.add(rw, |rw, op: memref::CopyBuffer| {
        ranks::copy(rw, op.source(rw), op.target(rw));
        rw.erase_op(op.0);
        Some(())
    });
    expand_ops(rw, root, &patterns);
}

/// Leaves no DMA, no allocation with a layout, and no reshape of an unknown rank. What replaces them is checked later.
pub(super) fn simplify_views(rw: &mut Rewriter, root: Op) {
    let mut patterns = PatternSet::default();
    patterns.add(rw, allocate_flat);
    patterns.add(rw, transfer_at_once);
    patterns.add(rw, |rw, op: memref::DmaWait| {
        rw.erase_op(op.0);
        Some(())
    });
    patterns.add(rw, |rw, op: memref::Reshape| {
        let (source, ty) = (op.source(rw), op.result(rw).ty(rw));
        require(!source.ty(rw).is_ranked(rw) || !ty.is_ranked(rw))?;
        let reshaped = ranks::reshape(rw, source, op.shape(rw), ty);
        rw.replace_op(op.0, &[reshaped]);
        Some(())
    });
    expand_ops(rw, root, &patterns);
}

/// An allocation with a layout is a view of one row. Each open stride steps over all that the others reach so far.
fn allocate_flat(rw: &mut Rewriter, op: memref::Allocation) -> Option<()> {
    let ty = op.memref(rw).ty(rw);
    let (known, offset) = ty.layout(rw).and_then(|_| ty.strides_and_offset(rw))?;
    let (sizes, offset) = (op.sizes(rw), Mixed::from(if offset == DYNAMIC { 0 } else { offset }));
    let magnitude = |&stride: &i64| if stride == DYNAMIC { 0.into() } else { stride.abs().into() };
    let [_, mut span] = ends(rw, 1.into(), &sizes, &known.iter().map(magnitude).collect::<MixedList>());
    let mut strides: MixedList = known.iter().map(|&stride| stride.into()).collect();
    for dim in (0..sizes.len()).rev().filter(|&dim| known[dim] == DYNAMIC) {
        strides[dim] = span;
        span = product(rw, span, sizes[dim]);
    }
    let (is_empty, length) = (is_empty(rw, &sizes), sum(rw, span, offset).materialize(rw));
    let nothing = Constant::index(rw, 0);
    let length = Select::build(rw, is_empty, nothing, length).result(rw);
    let row = memref::types::contiguous(rw, ty, &[DYNAMIC]);
    let flat = if op.0.is::<memref::Alloca>(rw) {
        memref::Alloca::build(rw, row, &[length], &[]).op()
    } else {
        memref::Alloc::build(rw, row, &[length], &[]).op()
    };
    rw.set_attr(flat, "alignment", op.0.attr(rw, "alignment"));
    let view = StridedLayout { base: flat.result(rw, 0), offset, sizes, strides }.view(rw, ty);
    rw.replace_op(op.0, &[view]);
    Some(())
}

/// A DMA is done when it starts. Its stride spaces out runs of elements in the source.
fn transfer_at_once(rw: &mut Rewriter, op: memref::DmaStart) -> Option<()> {
    let parts = op.parts(rw)?;
    let (places, count, spacing) =
        ([parts.source, parts.target].map(<[Value]>::to_vec), parts.count, parts.stride.to_vec());
    let types = places.each_ref().map(|place| place[0].ty(rw));
    require(
        types[0].element(rw) == types[1].element(rw) && types.iter().all(|ty| ty.strides_and_offset(rw).is_some()),
    )?;
    let [source, target] = places.map(|place| {
        let mut layout = StridedLayout::of(rw, place[0]);
        for (&index, &stride) in place[1..].iter().zip(&layout.strides) {
            layout.offset = advanced(rw, layout.offset, index.into(), stride);
        }
        layout
    });
    let element_at = |rw: &mut Rewriter, first: &StridedLayout, distance: Mixed| {
        let (offset, ty) = (sum(rw, first.offset, distance), first.base.ty(rw));
        let ty: Type = memref::types::strided(rw, ty, &[], &[], DYNAMIC);
        StridedLayout { base: first.base, offset, sizes: MixedList::new(), strides: MixedList::new() }.view(rw, ty)
    };
    let [zero, one] = [0, 1].map(|number| Constant::index(rw, number));
    purlin_scf::For::create(rw, [zero, count, one], &[], |rw, number, _| {
        let mut distance = number.into();
        if let [stride, run] = spacing[..] {
            let run = MaxSI::build(rw, run, one).result(rw);
            let (runs, within) = (DivUI::build(rw, number, run).result(rw), RemUI::build(rw, number, run).result(rw));
            distance = advanced(rw, within.into(), runs.into(), stride.into());
        }
        let (from, to) = (element_at(rw, &source, distance), element_at(rw, &target, number.into()));
        let element = memref::Load::build(rw, from, &[]).result(rw);
        memref::Store::build(rw, element, to, &[]);
        Values::new()
    });
    rw.erase_op(op.0);
    Some(())
}

/// A scope's buffers of static size can serve every run of it, so they move to the start of the function. Others are
/// freed when the function returns.
fn dissolve_scope(rw: &mut Rewriter, op: memref::AllocaScope) -> Option<()> {
    let (body, start) = (op.body(rw).entry(rw), op.0.enclosing::<Func>(rw)?.entry(rw)?);
    for alloca in
        body.ops(rw).filter(|op| op.is::<memref::Alloca>(rw) && op.operands(rw).is_empty()).collect::<Vec<_>>()
    {
        rw.move_op(alloca, Point::start(rw, start));
    }
    let terminator = body.last_op(rw)?;
    let results = terminator.operands(rw).to_vec();
    rw.erase_op(terminator);
    rw.inline_block(body, Point::Before(op.0), &[]);
    rw.replace_op(op.0, &results);
    Some(())
}

/// A program's own loops run on one thread, so an atomic update is a load and a store.
pub(super) fn update_in_place(rw: &mut Rewriter, op: Op) -> Option<()> {
    let simple = op.cast::<memref::AtomicRmw>(rw);
    let place = op.operands(rw)[usize::from(simple.is_some())..].to_vec();
    let old = memref::Load::build(rw, place[0], &place[1..]).result(rw);
    let new = if let Some(simple) = simple {
        let (value, combiner) = (simple.value(rw), memref::combiner(simple.kind(rw)));
        let combine = |def| {
            let mut state = OpState::new(def);
            state.operands.extend([old, value]);
            state.result_types.push(old.ty(rw));
            rw.create(state).result(rw, 0)
        };
        combiner.map_or(value, combine)
    } else {
        let body = op.region(rw, 0).entry(rw);
        let (mut mapping, last) = (Mapping::of(body.arguments(rw), &[old]), body.last_op(rw)?);
        for inner in body.ops(rw).filter(|&inner| inner != last).collect::<Vec<_>>() {
            rw.clone_op(inner, &mut mapping);
        }
        mapping.value(last.operand(rw, 0))
    };
    memref::Store::build(rw, new, place[0], &place[1..]);
    rw.replace_op(op, &[old]);
    Some(())
}
