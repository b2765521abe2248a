//! The ops that only move elements: pads, packs, unpacks, insertions and copies.

use purlin_interfaces::{Mixed, Slice, reify_sizes, sizes_of};
use purlin_ir::affine::AffineMap;
use purlin_ir::{DYNAMIC, Ir, Op, Rewriter, Shape, Value, Values};
use purlin_linalg::{CopyElements, Fill, Pack, Packing, Structured, Unpack};
use purlin_memref::CopyBuffer;
use purlin_tensor::{Empty, InsertSlice, Pad};
use purlin_value_bounds::{Analysis, Comparison, Quantity, Side};
use purlin_vector::TransferWrite;

use crate::structured::{self, filler, is_lane_type, read_padded};
use crate::{Refusal, Vectorization, ensure};

pub(super) fn is_copy(ir: &Ir, op: Op) -> bool {
    op.is::<Pack>(ir) || op.is::<Unpack>(ir) || op.is::<InsertSlice>(ir) || op.is::<CopyBuffer>(ir)
}

pub(super) fn vectorize(rw: &mut Rewriter, op: Op, sizes: &[i64]) -> Refusal {
    ensure(is_copy(rw, op) || op.is::<Pad>(rw), "it is of no kind that can be")?;
    let source = op.operand(rw, 0).ty(rw);
    ensure(source.is_ranked(rw) && is_lane_type(rw, source.element(rw)), "a vector cannot hold its elements")?;
    let is_empty = |value: &Value| value.ty(rw).is_ranked(rw) && value.ty(rw).shape(rw).contains(&0);
    ensure(!op.operands(rw).iter().chain(op.results(rw)).any(is_empty), "it has no elements")?;
    if let Some(op) = op.cast(rw) {
        pad(rw, op, sizes)
    } else if let Some(op) = op.cast(rw) {
        insertion(rw, op, sizes)
    } else if op.is::<CopyBuffer>(rw) {
        let (from, to) = (op.operand(rw, 0), op.operand(rw, 1));
        ensure(source.has_static_shape(rw) && to.ty(rw).has_static_shape(rw), "its shape is dynamic")?;
        let copy = CopyElements::of(rw, from, to);
        let outcome = structured::vectorize(rw, copy, Vectorization::default());
        rw.erase_op(if outcome.is_ok() { op } else { copy.0 });
        outcome
    } else {
        packing(rw, op, sizes)
    }
}

/// The lanes that hold all of a tensor: its static sizes, and for the others the given sizes or its own bounds.
fn covering(ir: &Ir, op: Op, tensor: Value, sizes: &[i64]) -> Option<Shape> {
    let mut analysis = Analysis::local();
    let lanes = |(dim, &size): (usize, &i64)| {
        let quantity = Quantity::Size(tensor, dim);
        match sizes.get(dim) {
            _ if size != DYNAMIC => Some(size),
            Some(&lanes) => analysis.at(ir, op).proves(quantity, Comparison::Le, lanes).then_some(lanes),
            None => analysis.at(ir, op).constant_bound(quantity, Side::Upper).filter(|&it| it > 0),
        }
    };
    tensor.ty(ir).shape(ir).iter().enumerate().map(lanes).collect()
}

/// Writes a vector to the last dimensions of a tensor. Lanes past its end are dropped.
fn write(rw: &mut Rewriter, vector: Value, dest: Value, starts: &[Mixed], dims: &[usize]) -> Value {
    let (lanes, room) = (vector.ty(rw).shape(rw), dest.ty(rw).shape(rw));
    let fits = |(&dim, &lanes): (&usize, &i64)| {
        room[dim] != DYNAMIC && starts[dim].constant(rw).is_some_and(|it| it + lanes <= room[dim])
    };
    let in_bounds: Vec<bool> = dims.iter().zip(lanes).map(fits).collect();
    let starts: Values = starts.iter().map(|start| start.materialize(rw)).collect();
    let map = AffineMap::projection(starts.len(), dims.iter().copied());
    TransferWrite::of(rw, vector, dest, &starts, &map, &in_bounds).0.result(rw, 0)
}

fn pad(rw: &mut Rewriter, op: Pad, sizes: &[i64]) -> Refusal {
    let (source, result, low) = (op.0.operand(rw, 0), op.result(rw), op.low_sizes(rw));
    let padding = op.uniform_value(rw).filter(|it| it.constant(rw).is_some() || !it.is_defined_inside(rw, op.0));
    let padding = padding.ok_or("its padding varies")?;
    let shape = Shape::from(result.ty(rw).shape(rw));
    ensure(sizes.is_empty() || sizes.len() == shape.len(), "it needs one vector size for each dimension")?;
    ensure(sizes.iter().zip(&shape).all(|(lanes, size)| lanes >= size), "a vector size is less than its result's")?;
    let crops = low.iter().chain(&op.high_sizes(rw)).any(|it| it.constant(rw).is_some_and(|it| it < 0));
    ensure(!crops, "it crops its source")?;
    let starts_at_zero = low.iter().all(|it| it.constant(rw) == Some(0));
    let lanes = covering(rw, op.0, result, sizes).filter(|_| starts_at_zero);
    let is_static = source.ty(rw).has_static_shape(rw) || result.ty(rw).has_static_shape(rw);
    ensure(lanes.is_some() || is_static || !sizes.is_empty(), "its shape is dynamic")?;
    let extents = reify_sizes(rw, result).ok_or("its size is unknown")?;
    let padding = padding.constant(rw).map_or(padding, |value| purlin_arith::Constant::of(rw, value));
    let empty = Empty::of(rw, &extents, padding.ty(rw));
    let new = match lanes {
        Some(lanes) => {
            let vector = read_padded(rw, source, &lanes, padding);
            write(rw, vector, empty, &low, &(0..lanes.len()).collect::<Vec<_>>())
        }
        None => {
            let (fill, inner) = (Fill::of(rw, padding, empty), sizes_of(rw, source));
            let inserted = InsertSlice::of(rw, source, fill.0.result(rw, 0), &Slice::dense(low, inner));
            let new = purlin_tensor::Cast::to(rw, result.ty(rw), inserted.result(rw));
            rw.replace_op(op.0, &[new]);
            _ = crate::vectorize(rw, fill.0, Vectorization { sizes, ..Default::default() });
            _ = crate::vectorize(rw, inserted.0, Vectorization::default());
            return Ok(());
        }
    };
    let new = purlin_tensor::Cast::to(rw, result.ty(rw), new);
    rw.replace_op(op.0, &[new]);
    Ok(())
}

fn insertion(rw: &mut Rewriter, op: InsertSlice, sizes: &[i64]) -> Refusal {
    let (source, dest, slice) = (op.0.operand(rw, 0), op.0.operand(rw, 1), op.slice(rw));
    ensure(slice.strides.iter().all(|it| it.constant(rw) == Some(1)), "it has strides")?;
    let dropped = purlin_tensor::Insertion(op.0).dropped_dims(rw);
    let dims: Vec<usize> = (0..dropped.len()).filter(|&dim| !dropped[dim]).collect();
    ensure(sizes.is_empty() || sizes.len() == dims.len(), "it needs one vector size for each dimension")?;
    // The slice must fit in the destination, which bounds a size that nothing else does. So many lanes are worth their
    // cost only if the destination is written whole just before.
    let is_fresh = dest.defining_op(rw).is_some_and(|it| it.is::<Fill>(rw) || it.is::<TransferWrite>(rw));
    let room = |(&size, &dim): (&i64, &usize)| {
        Some(if size == DYNAMIC && is_fresh { dest.ty(rw).shape(rw)[dim] } else { size })
            .filter(|&lanes| lanes != DYNAMIC)
    };
    let within_dest: Option<Shape> = source.ty(rw).shape(rw).iter().zip(&dims).map(room).collect();
    ensure(within_dest.is_some() || !sizes.is_empty(), "its shape is dynamic")?;
    let Some(lanes) = covering(rw, op.0, source, sizes).or(within_dest.filter(|_| sizes.is_empty())) else {
        // A copy can be tiled until it fits.
        let part = purlin_tensor::ExtractSlice::typed(rw, source.ty(rw), dest, &slice).result(rw);
        let copy = CopyElements::of(rw, source, part);
        rw.set_operand(op.0, 0, copy.0.result(rw, 0));
        return structured::vectorize(rw, copy, Vectorization { sizes, ..Default::default() });
    };
    let padding = filler(rw, source.ty(rw).element(rw));
    let vector = read_padded(rw, source, &lanes, padding);
    let starts: Values = slice.offsets.iter().map(|start| start.materialize(rw)).collect();
    let mask = (!source.ty(rw).has_static_shape(rw)).then(|| {
        let bounds = sizes_of(rw, source);
        purlin_vector::build_mask(rw, vector.ty(rw).with_element(rw, purlin_ir::Type::I1), &bounds)
    });
    let write = TransferWrite::of(
        rw,
        vector,
        dest,
        &starts,
        &AffineMap::projection(starts.len(), dims),
        &vec![true; lanes.len()],
    );
    let masked = purlin_vector::Mask::apply(rw, write.0, mask);
    rw.replace_op_with(op.0, masked);
    Ok(())
}

/// Vectorizes the parts that a pack or an unpack is lowered to. `sizes` are a pack's outer ones, or all of an unpack's
/// source.
fn packing(rw: &mut Rewriter, op: Op, sizes: &[i64]) -> Refusal {
    let packing = Packing::of(rw, op);
    let tiles: Shape =
        packing.tiles.iter().map(|it| it.constant(rw)).collect::<Option<_>>().ok_or("its tiles are dynamic")?;
    let (packed, rank) = (Shape::from(packing.packed.ty(rw).shape(rw)), packing.outer_dims.len());
    let lanes: Shape = match sizes.len() {
        0 => packed.clone(),
        count if op.is::<Pack>(rw) && count == rank => sizes.iter().chain(&tiles).copied().collect(),
        count if op.is::<Unpack>(rw) && count == packed.len() => sizes.into(),
        _ => return Err("it has the wrong number of vector sizes"),
    };
    ensure(!lanes.contains(&DYNAMIC), "its shape is dynamic")?;
    ensure(lanes.iter().zip(&packed).all(|(lanes, size)| lanes >= size), "a vector size is less than its operand's")?;
    let mut plain = Shape::from_elem(1, rank);
    packing.outer_dims.iter().chain(&packing.tiled_dims).zip(&lanes).for_each(|(&dim, lanes)| plain[dim] *= lanes);
    let (transpose, rest) = match op.cast::<Pack>(rw) {
        Some(pack) => purlin_tiling::lower_pack(rw, pack, false).map(|it| (it.transpose, Some(it.pad))),
        None => purlin_tiling::lower_unpack(rw, Unpack(op), false).map(|it| (it.transpose, it.copy)),
    }
    .map_err(|_| "it cannot be lowered")?;
    let transpose = Structured(transpose.expect("it was asked for"));
    // The side with the packed layout gives each loop its lanes.
    let map = transpose.map(rw, usize::from(rest.is_some_and(|it| it.is::<Pad>(rw))));
    let by_loop: Shape = (0..lanes.len()).map(|dim| lanes[map.result_of_dim(dim).unwrap_or(dim)]).collect();
    for (part, sizes) in [(transpose.0, &by_loop)].into_iter().chain(rest.map(|it| (it, &plain))) {
        _ = crate::vectorize(rw, part, Vectorization { sizes, ..Default::default() });
    }
    Ok(())
}
