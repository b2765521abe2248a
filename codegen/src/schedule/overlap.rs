//! When a structured op's iterations may run in another order.

use purlin_arith::CmpIPredicate::Sle;
use purlin_dataflow::Origins;
use purlin_interfaces::{Mixed, is_effect_free};
use purlin_ir::{Ir, Mapping, Point, Rewriter, Value, Values};
use purlin_linalg::Structured;
use purlin_lowering::{LoopKind, StridedLayout, structured_to_loops};

use super::LinearMap;
use crate::indices::{advanced, any, compare, ends};

/// Whether that holds as long as no init overlaps another operand. With `are_apart`, no buffer is known to.
pub(crate) fn can_reorder(ir: &Ir, op: Structured, are_apart: bool) -> bool {
    let (maps, inputs) = (op.maps(ir), op.num_inputs(ir));
    let is_strided = |operand: &Value| !operand.ty(ir).is_memref(ir) || operand.ty(ir).strides_and_offset(ir).is_some();
    let only_computes = op.body(ir).ops(ir).all(|inner| {
        let is_harmless = inner.is::<purlin_cf::Assert>(ir) || are_apart && inner.is::<purlin_memref::Load>(ir);
        inner.regions(ir).is_empty() && (is_harmless || is_effect_free(ir, inner))
    });
    let same_loops = |map: &&purlin_ir::affine::AffineMap| map.used_inputs() == maps[inputs].used_inputs();
    // An op may read an element that it writes, but no other of that buffer.
    let is_in_step = |(position, operand): (usize, &Value)| {
        op.inits(ir)
            .iter()
            .zip(&maps[inputs..])
            .all(|(init, map)| init != operand || *map == maps[position] && map.is_permutation())
    };
    op.is_on_buffers(ir)
        && !op.inits(ir).is_empty()
        && only_computes
        && op.body(ir).arguments(ir).iter().all(|element| !element.ty(ir).is_shaped(ir))
        && op.0.operands(ir).iter().all(is_strided)
        && maps.iter().all(|map| LinearMap::of(map).is_some())
        && maps[inputs..].iter().all(|map| map.is_projected_permutation(true) && same_loops(map))
        && op.inputs(ir).iter().enumerate().all(is_in_step)
        && op.inits(ir).iter().enumerate().all(|(at, init)| !op.inits(ir)[..at].contains(init))
        && (are_apart || op.inits(ir).iter().all(|init| has_distinct_elements(ir, *init)))
}

/// Whether each stride steps over all that the smaller ones reach.
fn has_distinct_elements(ir: &Ir, memref: Value) -> bool {
    if memref.ty(ir).layout(ir).is_none() {
        return true;
    }
    if let Some(subview) = memref.defined_by::<purlin_memref::SubView>(ir)
        && subview.slice(ir).strides.iter().all(|step| step.constant(ir).is_some_and(|step| step != 0))
    {
        return purlin_ir::with_stack(|| has_distinct_elements(ir, subview.source(ir)));
    }
    let (strides, _) = memref.ty(ir).strides_and_offset(ir).unwrap_or_default();
    let mut dims: Vec<(i64, i64)> =
        strides.into_iter().zip(memref.ty(ir).shape(ir).iter().copied()).filter(|dim| dim.1 != 1).collect();
    dims.sort_unstable();
    let reach = |reach: i64, &(stride, size): &(i64, i64)| {
        (stride > reach && size >= 0).then(|| stride.checked_mul(size - 1)?.checked_add(reach))?
    };
    dims.iter().try_fold(0, reach).is_some()
}

/// Puts an op whose operands may overlap under a test of their addresses, beside plain loops for when they do.
pub(crate) fn guard_against_overlap(rw: &mut Rewriter, op: Structured, origins: &mut Origins) {
    let (operands, inputs) = (op.0.operands(rw).to_vec(), op.num_inputs(rw));
    rw.before(op.0);
    let mut are_apart = Vec::new();
    for (position, &init) in operands.iter().enumerate().skip(inputs) {
        for &other in &operands[..position] {
            if other.ty(rw).is_memref(rw) && other != init && origins.may_overlap(rw, init, other) {
                let ([start, end], [other_start, other_end]) = (address_range(rw, init), address_range(rw, other));
                let sides = [compare(rw, end, Sle, other_start), compare(rw, other_end, Sle, start)];
                are_apart.push(any(rw, &sides));
            }
        }
    }
    let Some(condition) = are_apart.into_iter().reduce(|a, b| purlin_arith::AndI::build(rw, a, b).result(rw)) else {
        return;
    };
    let mut plain = None;
    let conditional = purlin_scf::If::create(rw, &[], condition, |rw, is_apart| {
        plain = (!is_apart).then(|| Structured(rw.clone_op(op.0, &mut Mapping::default())));
        Values::new()
    });
    rw.move_op(op.0, Point::start(rw, conditional.then_region(rw).entry(rw)));
    structured_to_loops(rw, plain.expect("the second side has been built"), LoopKind::Scf);
}

/// The first byte of a memref, and the one after its last.
fn address_range(rw: &mut Rewriter, memref: Value) -> [Mixed; 2] {
    let (layout, size) = (StridedLayout::of(rw, memref), memref.ty(rw).element(rw).byte_size(rw).unwrap_or(1) as i64);
    let base = purlin_memref::ExtractAlignedPointerAsIndex::build(rw, memref).pointer(rw).into();
    let [first, last] =
        ends(rw, layout.offset, &layout.sizes, &layout.strides).map(|end| advanced(rw, base, end, size.into()));
    [first, advanced(rw, last, 1.into(), size.into())]
}
