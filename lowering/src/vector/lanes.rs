//! Ops on one row, as scalar ops on each lane, for targets that have no such instruction.

use purlin_affine::apply;
use purlin_arith::{CmpI, CmpIPredicate, Constant, IndexCast};
use purlin_interfaces::{Mixed, require, size_of};
use purlin_ir::affine::AffineExpr;
use purlin_ir::{Rewriter, Type, Value, Values};
use purlin_vector::*;

use super::transfers::{for_each_lane, insert_at, read_element, sum, update_if, write_element};
use super::{masked, replace};

/// Replaces a masked access, a gather or a scatter of rank 1 by a loop of conditional scalar accesses.
pub fn access_lanes_in_loop(rw: &mut Rewriter, op: LaneAccess) -> Option<()> {
    let (base, lanes, mask, start) = (op.base(rw), op.lanes(rw), op.mask(rw), Values::from_slice(op.indices(rw)));
    require(lanes.ty(rw).rank(rw) == 1 && Mask::around(rw, op.0).is_none())?;
    // The loop carries the result, if there is one, and then for a packed access the number of elements so far.
    let mut inits: Values = op.0.results(rw).iter().map(|_| if op.is_write(rw) { base } else { lanes }).collect();
    let results = inits.len();
    inits.extend(op.is_packed(rw).then(|| Constant::index(rw, 0)));
    let carried = for_each_lane(rw, dimension(rw, lanes.ty(rw), 0), false, &inits, |rw, lane, carried| {
        let is_set = Extract::at(rw, mask, &[lane]);
        update_if(rw, Some(is_set), carried, |rw| {
            let mut indices = start.clone();
            let offset = op.offsets(rw).map(|offsets| Extract::at(rw, offsets, &[lane]));
            let offset = offset
                .map(|it| if it.ty(rw) == Type::INDEX { it } else { IndexCast::build(rw, Type::INDEX, it).result(rw) });
            if let Some(last) = indices.last_mut() {
                *last = sum(rw, *last, offset.or(carried.get(results).copied()).map_or(lane, Mixed::from));
            }
            if offset.is_some() {
                run_on(rw, base, &mut indices);
            }
            let mut updated = if op.is_write(rw) {
                let element = Extract::at(rw, lanes, &[lane]);
                write_element(rw, element, if results == 1 { carried[0] } else { base }, &indices)
            } else {
                let element = read_element(rw, base, &indices);
                Values::from_elem(insert_at(rw, element, carried[0], &[lane]), 1)
            };
            updated.extend(carried.get(results).map(|&count| sum(rw, count, 1.into())));
            updated
        })
    });
    replace(rw, op, &carried[..results])
}

/// An offset may lead out of its row, into those that follow.
fn run_on(rw: &mut Rewriter, base: Value, indices: &mut [Value]) {
    let [index, size, outer] = [0, 1, 2].map(AffineExpr::symbol);
    for dim in (1..indices.len()).rev() {
        let inputs = [indices[dim].into(), size_of(rw, base, dim), indices[dim - 1].into()];
        indices[dim - 1] = apply(rw, outer.clone() + index.floor_div(&size), &inputs).materialize(rw);
        indices[dim] = apply(rw, index.modulo(&size), &inputs[..2]).materialize(rw);
    }
}

/// Replaces a `vector.reduction` by scalar ops, in the order of the lanes.
pub fn reduction_to_scalars(rw: &mut Rewriter, op: Reduction) -> Option<()> {
    let (source, kind, ty) = (op.source(rw), op.kind(rw), op.result(rw).ty(rw));
    let neutral = kind.neutral(rw, ty).filter(|&neutral| Constant::can_hold(rw, neutral))?;
    let MaybeMasked { root, mask } = MaybeMasked::enter(rw, op.0);
    let (start, rank) = (op.acc(rw).unwrap_or_else(|| Constant::of(rw, neutral)), source.ty(rw).rank(rw));
    let lanes = dimensions(rw, source.ty(rw)).next().unwrap_or(UNIT);
    let total = for_each_lane(rw, lanes, true, &[start], |rw, lane, total| {
        let (element, is_set) =
            (Extract::at(rw, source, &[lane][..rank]), mask.map(|mask| Extract::at(rw, mask, &[lane])));
        let combined = kind.build(rw, total[0], element);
        Values::from_elem(masked(rw, is_set, combined, total[0]), 1)
    });
    replace(rw, root, &total)
}

/// Replaces the print of a vector by loops that print its elements and the punctuation between them.
pub fn lower_print(rw: &mut Rewriter, op: Print) -> Option<()> {
    let source = op.source(rw).filter(|source| source.ty(rw).is_vector(rw))?;
    let ty = source.ty(rw);
    let mut lanes: Vec<Dimension> = dimensions(rw, ty).collect();
    purlin_interfaces::require(lanes.len() == 1 || !is_scalable(rw, ty))?;
    let count = ty.element_count(rw)?;
    if lanes.is_empty() {
        lanes.push(UNIT);
    }
    let flat = vector_of(rw, [(count, lanes[0].1)], ty.element(rw));
    let flat = ShapeCast::to(rw, flat, source);
    print_part(rw, flat, &lanes, &[]);
    op.set_source(rw, None);
    Some(())
}

fn print_part(rw: &mut Rewriter, flat: Value, lanes: &[Dimension], position: &[Value]) {
    use purlin_arith::{AddI, MulI, SubI};
    let print =
        |rw: &mut Rewriter, value: Option<Value>, punctuation| Print::build(rw, value).set_punctuation(rw, punctuation);
    let Some(&dimension) = lanes.get(position.len()) else {
        let (mut index, mut stride) = (position[position.len() - 1], 1);
        for dim in (1..position.len()).rev() {
            stride *= lanes[dim].0;
            let stride = Constant::index(rw, stride);
            let term = MulI::build(rw, position[dim - 1], stride).result(rw);
            index = AddI::build(rw, index, term).result(rw);
        }
        let element = Extract::at(rw, flat, &[index.into()]);
        return print(rw, Some(element), Punctuation::None);
    };
    let bounds = super::transfers::loop_bounds(rw, dimension);
    let last = SubI::build(rw, bounds[1], bounds[2]).result(rw);
    print(rw, None, Punctuation::Open);
    purlin_scf::For::create(rw, bounds, &[], |rw, lane, _| {
        print_part(rw, flat, lanes, &[position, &[lane]].concat());
        let has_next = CmpI::build(rw, lane, last, CmpIPredicate::Ult).result(rw);
        purlin_scf::If::when(rw, has_next, |rw| print(rw, None, Punctuation::Comma));
        Values::new()
    });
    print(rw, None, Punctuation::Close);
}
