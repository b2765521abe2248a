//! Transfers as transfers of a lower rank, as scalar accesses, and as loads and stores.

use purlin_affine::apply;
use purlin_arith::{AndI, CmpI, CmpIPredicate, Constant, MulI};
use purlin_interfaces::{Mixed, folded, require, size_of};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Rewriter, Type, Value, Values};
use purlin_scf::{For, If};
use purlin_vector::*;

use super::{replace, unrollable};

/// Builds the bounds and the step of a loop over the lanes of a dimension.
pub(super) fn loop_bounds(rw: &mut Rewriter, lanes: Dimension) -> [Value; 3] {
    [Constant::index(rw, 0), lane_count(rw, lanes), Constant::index(rw, 1)]
}

fn lane_count(rw: &mut Rewriter, (size, scalable): Dimension) -> Value {
    let size = Constant::index(rw, size);
    if !scalable {
        return size;
    }
    let scale = VScale::build(rw).result(rw);
    MulI::build(rw, scale, size).result(rw)
}

/// Builds `step` for each lane of a dimension, in a loop or unrolled, and returns the last of what it carries.
pub(super) fn for_each_lane(
    rw: &mut Rewriter,
    lanes: Dimension,
    unrolls: bool,
    inits: &[Value],
    mut step: impl FnMut(&mut Rewriter, Mixed, &[Value]) -> Values,
) -> Values {
    if (unrolls || lanes == UNIT) && unrollable([lanes]).is_some() {
        return (0..lanes.0).fold(inits.into(), |carried, lane| step(rw, lane.into(), &carried));
    }
    let bounds = loop_bounds(rw, lanes);
    For::create(rw, bounds, inits, |rw, lane, carried| step(rw, lane.into(), carried)).results(rw).into()
}

/// Builds `update` under a condition, if there is one. Where that is false, the values stay as they are.
pub(super) fn update_if(
    rw: &mut Rewriter,
    condition: Option<Value>,
    values: &[Value],
    mut update: impl FnMut(&mut Rewriter) -> Values,
) -> Values {
    match condition {
        None => update(rw),
        Some(condition) if values.is_empty() => If::when(rw, condition, |rw| _ = update(rw)).results(rw).into(),
        Some(condition) => {
            let side = |rw: &mut Rewriter, holds: bool| if holds { update(rw) } else { values.into() };
            If::create(rw, &rw.types_of(values), condition, side).results(rw).into()
        }
    }
}

pub(super) fn insert_at(rw: &mut Rewriter, part: Value, whole: Value, position: &[Mixed]) -> Value {
    let (statics, values) = Mixed::split(position);
    Insert::build(rw, part, whole, &values, &statics).result(rw)
}

pub(super) fn read_element(rw: &mut Rewriter, base: Value, indices: &[Value]) -> Value {
    if base.ty(rw).is_tensor(rw) {
        purlin_tensor::Extract::build(rw, base, indices).result(rw)
    } else {
        purlin_memref::Load::build(rw, base, indices).result(rw)
    }
}

/// Returns the new tensor, or nothing for a memref.
pub(super) fn write_element(rw: &mut Rewriter, element: Value, base: Value, indices: &[Value]) -> Values {
    let op = if base.ty(rw).is_tensor(rw) {
        purlin_tensor::Insert::build(rw, element, base, indices).0
    } else {
        purlin_memref::Store::build(rw, element, base, indices).0
    };
    op.results(rw).into()
}

pub(super) fn sum(rw: &mut Rewriter, start: Value, offset: Mixed) -> Value {
    apply(rw, AffineExpr::symbol(0) + AffineExpr::symbol(1), &[start.into(), offset]).materialize(rw)
}

/// Whether each lane is one element of the base, and no `vector.mask` is around the op.
pub(super) fn is_plain(ir: &purlin_ir::Ir, op: Transfer) -> bool {
    op.base(ir).ty(ir).element(ir) == op.vector(ir).ty(ir).element(ir) && Mask::around(ir, op.0).is_none()
}

/// Replaces a transfer by one for each index of its leading dimension, in a loop or unrolled. Those of a transfer of
/// rank 1 or 0 are scalar accesses.
pub fn peel_transfer(rw: &mut Rewriter, op: Transfer, unrolls: bool) -> Option<()> {
    require(is_plain(rw, op))?;
    let (ty, whole, is_write) = (op.vector(rw).ty(rw), op.access(rw), op.is_write(rw));
    let along = whole.map.results().first().and_then(AffineExpr::as_dim);
    let mut inner = whole.clone();
    inner.map = whole.map.with_results(whole.map.results().iter().skip(1).cloned());
    inner.in_bounds = whole.in_bounds.iter().skip(1).copied().collect();
    // The mask's dimensions are in the order of the base's. The one that is peeled is moved to the front.
    let mask = whole.mask.map(|mask| {
        let before =
            inner.map.results().iter().filter(|result| result.as_dim().is_some_and(|dim| Some(dim) < along)).count()
                as i64;
        let others = (0..mask.ty(rw).rank(rw) as i64).filter(|&dim| dim != before);
        Transpose::of(rw, mask, &[before].into_iter().chain(others).collect::<Vec<_>>())
    });
    let end = along.filter(|_| !whole.in_bounds[0]).map(|dim| size_of(rw, whole.base, dim).materialize(rw));
    let start: Values = if is_write {
        op.0.results(rw).iter().map(|_| whole.base).collect()
    } else {
        Values::from_elem(Broadcast::to(rw, ty, TransferRead(op.0).padding(rw)), 1)
    };
    let lanes = dimensions(rw, ty).next().unwrap_or(UNIT);
    let results = for_each_lane(rw, lanes, unrolls, &start, |rw, lane, carried| {
        let (mut access, mut conditions, position) = (inner.clone(), Vec::new(), &[lane][..ty.rank(rw).min(1)]);
        if let Some(dim) = along {
            access.indices[dim] = sum(rw, whole.indices[dim], lane);
            conditions.extend(end.map(|end| CmpI::build(rw, access.indices[dim], end, CmpIPredicate::Slt).result(rw)));
        }
        if let Some(mask) = mask.filter(|_| along.is_some() || ty.rank(rw) <= 1) {
            let part = Extract::at(rw, mask, &[if along.is_some() { lane } else { 0.into() }]);
            access.mask = Some(part).filter(|part| part.ty(rw).is_vector(rw));
            conditions.extend(access.mask.is_none().then_some(part));
        }
        let condition = conditions.into_iter().reduce(|a, b| AndI::build(rw, a, b).result(rw));
        access.base = carried.first().copied().filter(|_| is_write).unwrap_or(whole.base);
        let part_type = part_type(rw, ty, position.len());
        update_if(rw, condition, carried, |rw| {
            let written = is_write.then(|| Extract::at(rw, op.vector(rw), position));
            let read = match written {
                Some(element) if !part_type.is_vector(rw) => {
                    return write_element(rw, element, access.base, &access.indices);
                }
                Some(_) => return op.rebuild(rw, written, part_type, &access).0.results(rw).into(),
                None if !part_type.is_vector(rw) => read_element(rw, access.base, &access.indices),
                None => op.rebuild(rw, None, part_type, &access).vector(rw),
            };
            Values::from_elem(
                if position.is_empty() {
                    Broadcast::to(rw, ty, read)
                } else {
                    insert_at(rw, read, carried[0], position)
                },
                1,
            )
        })
    });
    replace(rw, op, &results)
}

/// Rewrites a transfer along the last dimensions of a memref whose rows are dense as a load or a store. One of rank 1
/// may have a mask, or reach past the end, and then becomes a masked access.
pub fn transfer_to_access(rw: &mut Rewriter, op: Transfer) -> Option<()> {
    let (Access { base, indices, map, in_bounds, mut mask }, ty) = (op.access(rw), op.vector(rw).ty(rw));
    let is_whole_element = base.ty(rw).element(rw) == ty;
    require(is_plain(rw, op) || is_whole_element && op.is_complete(rw))?;
    require(
        base.ty(rw).has_unit_inner_stride(rw) && map.is_minor_identity() && (op.is_complete(rw) || ty.rank(rw) == 1),
    )?;
    if in_bounds.contains(&false) {
        let last = indices.len() - 1;
        let room = [size_of(rw, base, last), indices[last].into()];
        let room = apply(rw, AffineExpr::symbol(0) - AffineExpr::symbol(1), &room);
        let inside = build_mask(rw, ty.with_element(rw, Type::I1), &[room]);
        mask = Some(mask.map_or(inside, |mask| {
            let both = AndI::build(rw, mask, inside);
            folded(rw, both)
        }));
    }
    let access: purlin_ir::Op = match (mask, op.is_write(rw)) {
        (None, true) => Store::build(rw, op.vector(rw), base, &indices).0,
        (None, false) => Load::build(rw, ty, base, &indices).0,
        (Some(mask), true) => MaskedStore::build(rw, base, &indices, mask, op.vector(rw)).into(),
        (Some(mask), false) => {
            let padding = Broadcast::to(rw, ty, TransferRead(op.0).padding(rw));
            MaskedLoad::build(rw, base, &indices, mask, padding).into()
        }
    };
    rw.replace_op_with(op.0, access);
    Some(())
}
