//! Ops on vectors of any rank, as ops on their innermost rows.

use purlin_arith::{AddI, Constant};
use purlin_interfaces::{folded, require};
use purlin_ir::{Op, OpState, Rewriter, Shape, Traits, Type, Value, Values};
use purlin_vector::*;

use super::{assemble, replace, row_counts, unrollable};

/// Builds the result of a [`Rearranging`] op row by row: each is a row of an operand, a broadcast, a shuffle of two
/// rows, or else a list of elements. An op whose operands and result are all one row stays.
pub fn rearrange_rows(rw: &mut Rewriter, op: Rearranging) -> Option<()> {
    let types = [op.0.operand_types(rw), op.0.result_types(rw)].concat();
    require(types.iter().any(|ty| ty.is_vector(rw) && ty.rank(rw) != 1))?;
    if let Some(broadcast) = op.0.cast::<Broadcast>(rw) {
        // This is how a scalar becomes a vector of rank 0.
        require(types[1].rank(rw) > 0)?;
        if is_scalable(rw, types[1]) {
            return broadcast_scalable_rows(rw, broadcast);
        }
    }
    types.iter().try_for_each(|&ty| unrollable(dimensions(rw, ty)).map(drop))?;
    let mut results = Values::new();
    for (result, ty) in op.0.result_types(rw).into_iter().enumerate() {
        let counts = row_counts(rw, ty)?;
        results.push(assemble(rw, ty, &counts, |rw, row| build_row(rw, op, result, row)));
    }
    replace(rw, op, &results)
}

fn broadcast_scalable_rows(rw: &mut Rewriter, op: Broadcast) -> Option<()> {
    let (source, ty) = (op.source(rw), op.result(rw).ty(rw));
    let (counts, from) =
        (row_counts(rw, ty).filter(|counts| !counts.is_empty())?, Shape::from_slice(source.ty(rw).shape(rw)));
    let outer = &from[..from.len().saturating_sub(1)];
    let whole = assemble(rw, ty, &counts, |rw, row| {
        let position: Shape = row[row.len() - outer.len()..].iter().zip(outer).map(|(at, size)| at % size).collect();
        let part = if outer.is_empty() { source } else { Extract::of(rw, source, &position) };
        Broadcast::to(rw, part_type(rw, ty, row.len()), part)
    });
    replace(rw, op, &[whole])
}

fn build_row(rw: &mut Rewriter, op: Rearranging, result: usize, row: &[i64]) -> Value {
    let ty = op.0.result(rw, result).ty(rw);
    let element = |rw: &mut Rewriter, origin: &Option<(usize, Shape)>| match origin {
        Some((operand, _)) if !op.0.operand(rw, *operand).ty(rw).is_vector(rw) => op.0.operand(rw, *operand),
        Some((operand, at)) => Extract::of(rw, op.0.operand(rw, *operand), at),
        None => purlin_ub::Poison::build(rw, ty.element(rw)).result(rw),
    };
    let Some(&length) = ty.shape(rw).last() else { return element(rw, &op.origin(rw, result, &[])) };
    let origins: Vec<_> = (0..length).map(|lane| op.origin(rw, result, &[row, &[lane]].concat())).collect();
    let row_type = part_type(rw, ty, row.len());
    if origins.iter().all(|origin| *origin == origins[0]) {
        let repeated = element(rw, &origins[0]);
        return Broadcast::to(rw, row_type, repeated);
    }
    // The rows that the lanes come from, and for each lane the position of its row in that list and its place there.
    let (mut sources, mut lanes) = (Vec::<(usize, &[i64])>::new(), Vec::<Option<(usize, i64)>>::new());
    for origin in &origins {
        let place = origin.as_ref().and_then(|(operand, at)| Some((*operand, at.split_last()?)));
        lanes.push(place.map(|(operand, (&lane, outer))| {
            let known = sources.iter().position(|source| *source == (operand, outer));
            sources.extend(known.is_none().then_some((operand, outer)));
            (known.unwrap_or(sources.len() - 1), lane)
        }));
    }
    if sources.len() > 2 || origins.iter().flatten().any(|(_, at)| at.is_empty()) {
        let elements: Values = origins.iter().map(|origin| element(rw, origin)).collect();
        return FromElements::build(rw, row_type, &elements).result(rw);
    }
    let [first, second] = [sources[0], sources[sources.len() - 1]]
        .map(|(operand, outer)| Extract::of(rw, op.0.operand(rw, operand), outer));
    let first_length = first.ty(rw).shape(rw)[0];
    let picks: Vec<i64> =
        lanes.iter().map(|lane| lane.map_or(POISON_INDEX, |(source, at)| source as i64 * first_length + at)).collect();
    let shuffle = Shuffle::build(rw, first, second, &picks);
    folded(rw, shuffle)
}

/// Splits an elementwise op, a bit cast, a load, a store, or a masked access of a rank other than 1 into one op for
/// each row. One of rank 0 works on scalars.
pub fn apply_to_rows(rw: &mut Rewriter, op: Op) -> Option<()> {
    let ty = op.results(rw).iter().chain(op.operands(rw)).map(|value| value.ty(rw)).find(|ty| ty.is_vector(rw))?;
    let is_access = op.is::<Load>(rw)
        || op.is::<Store>(rw)
        || op.cast::<LaneAccess>(rw).is_some_and(|access| !access.is_packed(rw));
    let is_vector_op = is_access || op.is::<BitCast>(rw) || op.is::<Fma>(rw);
    require((is_vector_op || op.has(rw, Traits::ELEMENTWISE)) && ty.rank(rw) != 1 && Mask::around(rw, op).is_none())?;
    let base = op.operands(rw).iter().position(|operand| !operand.ty(rw).is_vector(rw)).filter(|_| is_access);
    require(base.is_none_or(|base| !op.operand(rw, base).ty(rw).element(rw).is_vector(rw)))?;
    let (counts, is_strided) = (row_counts(rw, ty)?, is_access && !op.is::<Gather>(rw) && !op.is::<Scatter>(rw));
    let base_rank = base.map_or(0, |base| op.operand(rw, base).ty(rw).rank(rw));
    require(!is_strided || base_rank >= ty.rank(rw).max(1))?;

    // An op that takes only vectors gets a row of one lane for a vector of rank 0.
    let widens = is_vector_op && ty.rank(rw) == 0;
    let row_type = |rw: &Rewriter, ty: Type| {
        if widens { Type::vector(rw, &[1], ty.element(rw)) } else { part_type(rw, ty, counts.len()) }
    };
    let (mut rows, mut updated) = (Vec::new(), None);
    for position in indices_of(&counts) {
        let mut state = OpState::like(rw, op);
        state.operands = op.operands(rw).into();
        for operand in state.operands.iter_mut().filter(|operand| operand.ty(rw).is_vector(rw)).collect::<Vec<_>>() {
            let (ty, row) = (row_type(rw, operand.ty(rw)), Extract::of(rw, *operand, &position));
            *operand = Broadcast::to(rw, ty, row);
        }
        if let Some(base) = base {
            state.operands[base] = updated.unwrap_or(state.operands[base]);
            let moved = state.operands[base + 1..base + 1 + base_rank].iter_mut().rev().skip(1).filter(|_| is_strided);
            for (index, &offset) in moved.zip(position.iter().rev()) {
                let offset = Constant::index(rw, offset);
                let sum = AddI::build(rw, *index, offset);
                *index = folded(rw, sum);
            }
        }
        state.result_types =
            op.result_types(rw).iter().map(|&ty| if ty.is_vector(rw) { row_type(rw, ty) } else { ty }).collect();
        let copy = rw.create(state);
        updated = copy.results(rw).first().copied().filter(|result| result.ty(rw).is_tensor(rw));
        rows.push(copy);
    }
    let types = op.result_types(rw);
    let whole = |(result, ty): (usize, Type)| {
        updated.unwrap_or_else(|| {
            assemble(rw, ty, &counts, |rw, position| {
                let row = rows[linearize(position, &counts) as usize].result(rw, result);
                if widens { Extract::of(rw, row, &[0]) } else { row }
            })
        })
    };
    let results: Values = types.into_iter().enumerate().map(whole).collect();
    replace(rw, op, &results)
}

/// Rewrites a slice, an interleaving or a stretch of single rows as shuffles.
pub(super) fn row_op_to_shuffle(rw: &mut Rewriter, op: Rearranging) -> Option<()> {
    let is_simple = op.0.is::<Shuffle>(rw) || op.0.is::<FromElements>(rw) || op.0.is::<ToElements>(rw);
    let is_row = |ty: &Type| ty.is_vector(rw) && ty.scalable_dims(rw) == [false];
    require(!is_simple && op.0.operand_types(rw).iter().chain(&op.0.result_types(rw)).all(is_row))?;
    unrollable(dimensions(rw, op.0.result(rw, 0).ty(rw)))?;
    let results: Values = (0..op.0.results(rw).len()).map(|result| build_row(rw, op, result, &[])).collect();
    replace(rw, op, &results)
}
