//! Masked accesses whose mask or offsets are known.

use purlin_interfaces::require;
use purlin_ir::{Context, Ir, Rewriter, Value, Values};
use purlin_passes::PatternSet;

use crate::*;

pub(super) fn register(ctx: &mut Context) {
    PatternSet::register_canonical(ctx, |set, ctx| {
        set.add(ctx, access_no_lane);
        set.add(ctx, access_all_lanes);
        set.add(ctx, access_consecutive_lanes);
    });
}

fn access_no_lane(rw: &mut Rewriter, op: LaneAccess) -> Option<()> {
    require(!uniform_mask(rw, op.mask(rw))? && Mask::around(rw, op.0).is_none())?;
    let unchanged = [if op.is_write(rw) { op.base(rw) } else { op.lanes(rw) }];
    rw.replace_op(op.0, &unchanged[..op.0.results(rw).len()]);
    Some(())
}

/// Whether the lanes are one row, and the base's rows are dense in memory.
fn is_dense_row(ir: &Ir, op: LaneAccess) -> bool {
    let base = op.base(ir).ty(ir);
    base.rank(ir) > 0 && base.has_unit_inner_stride(ir) && op.lanes(ir).ty(ir).rank(ir) == 1
}

fn access_all_lanes(rw: &mut Rewriter, op: LaneAccess) -> Option<()> {
    require(op.offsets(rw).is_none() && uniform_mask(rw, op.mask(rw))? && is_dense_row(rw, op))?;
    let (base, indices, lanes) = (op.base(rw), Values::from_slice(op.indices(rw)), op.lanes(rw));
    let whole = if op.is_write(rw) {
        Store::build(rw, lanes, base, &indices).0
    } else {
        Load::build(rw, lanes.ty(rw), base, &indices).0
    };
    rw.replace_op_with(op.0, whole);
    Some(())
}

fn counts_from_zero(ir: &Ir, offsets: Value) -> bool {
    let constant = offsets.constant(ir).and_then(|constant| constant.as_dense(ir));
    let counts = |elements: purlin_ir::Elements| {
        elements.iter().zip(0..).all(|(offset, lane)| offset.to_bits().to_i64() == Some(lane))
    };
    offsets.defined_by::<Step>(ir).is_some() || !is_scalable(ir, offsets.ty(ir)) && constant.is_some_and(counts)
}

fn access_consecutive_lanes(rw: &mut Rewriter, op: LaneAccess) -> Option<()> {
    require(counts_from_zero(rw, op.offsets(rw)?) && is_dense_row(rw, op) && Mask::around(rw, op.0).is_none())?;
    let (base, indices, mask, lanes) = (op.base(rw), Values::from_slice(op.indices(rw)), op.mask(rw), op.lanes(rw));
    let masked: purlin_ir::Op = if op.is_write(rw) {
        MaskedStore::build(rw, base, &indices, mask, lanes).into()
    } else {
        MaskedLoad::build(rw, base, &indices, mask, lanes).into()
    };
    rw.replace_op_with(op.0, masked);
    Some(())
}
