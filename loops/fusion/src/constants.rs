//! Runs, at compile time, a structured op whose operands are all constant.

use purlin_interfaces::{ScalarFunction, WIDEST_FOLDED_INTEGER, require};
use purlin_ir::affine::{AffineExpr, AffineMap};
use purlin_ir::number::{ApInt, Scalar};
use purlin_ir::{Attr, Ir, Op, Rewriter, Type, Value, row_major_strides};
use purlin_linalg::{Index, Structured};
use purlin_passes::Growth;
use rustc_hash::FxHashMap;

use crate::nest::{is_pure_on_tensors, payload};
use crate::operands::ignores_init;

/// Computing this many scalars takes about as long as copying one op.
const STEPS_PER_OP: usize = 64;

/// Replaces an op by the constant that it computes, unless that is larger than what it is computed from.
///
/// Rearranging a constant that nothing else uses is free. All else is paid for from `growth`.
pub(crate) fn fold_constant_op(rw: &mut Rewriter, op: Structured, growth: &mut Growth) -> Option<()> {
    let [result] = *op.0.results(rw) else { return None };
    let inputs: Vec<Attr> = op.inputs(rw).iter().map(|input| input.constant(rw)).collect::<Option<_>>()?;
    let ty = result.ty(rw);
    if let Some(value) = moved_splat(rw, op, &inputs) {
        return replace_by_constant(rw, op, value);
    }
    let stored = |input: &Attr| input.as_elements(rw).filter(|_| !input.is_splat(rw)).map_or(0, |all| all.len());
    let count = usize::try_from(ty.element_count(rw)?).ok()?;
    require(count > 0 && count <= inputs.iter().map(stored).sum() && is_pure_on_tensors(rw, op))?;
    require(ty.element(rw).bit_width(rw).is_some())?;
    let extents = op.static_extents(rw);
    let iterations = extents.iter().try_fold(1usize, |all, &extent| all.checked_mul(extent.try_into().ok()?))?;
    let is_move = payload(rw, op).next().is_none() && inputs.len() == 1 && iterations == count;
    let is_free = is_move && op.inputs(rw)[0].only_use(rw).is_some();
    let steps = iterations.saturating_mul(payload(rw, op).count() + 1);
    require(is_free || growth.take(steps / STEPS_PER_OP))?;
    let moved = is_move.then(|| rearrange(rw, op, inputs[0])).flatten();
    let value = moved.or_else(|| evaluate(rw, op, &inputs, &extents))?;
    replace_by_constant(rw, op, value)
}

/// A transposition of a splat is a splat. A broadcast is left, since its result may be a destination.
fn moved_splat(ir: &Ir, op: Structured, inputs: &[Attr]) -> Option<Attr> {
    let [input] = *inputs else { return None };
    let ty = op.0.result(ir, 0).ty(ir);
    require(op.yielded(ir) == [op.body(ir).argument(ir, 0)] && ty.has_static_shape(ir) && is_pure_on_tensors(ir, op))?;
    require(op.maps(ir).iter().all(|map| map.is_permutation()))?;
    Some(Attr::splat(ir, ty, input.as_splat(ir)?))
}

fn replace_by_constant(rw: &mut Rewriter, op: Structured, value: Attr) -> Option<()> {
    rw.before(op.0);
    let constant = purlin_arith::Constant::of(rw, value);
    rw.replace_op(op.0, &[constant]);
    rw.count("ops computed", 1);
    Some(())
}

/// Calls `visit` with each point of a box that is not empty, in row-major order, until it gives `None`.
fn for_each_point(extents: &[i64], mut visit: impl FnMut(&[i64]) -> Option<()>) -> Option<()> {
    let mut point = vec![0; extents.len()];
    loop {
        visit(&point)?;
        let Some(dim) = (0..point.len()).rfind(|&dim| point[dim] + 1 < extents[dim]) else { return Some(()) };
        point[dim] += 1;
        point[dim + 1..].fill(0);
    }
}

/// The row-major position of the element that a map picks at a point.
fn position(map: &AffineMap, shape: &[i64], point: &[i64]) -> Option<usize> {
    let step = |position: i64, (subscript, &size): (&AffineExpr, &i64)| {
        let index = subscript.as_dim().map(|dim| point[dim]).or_else(|| subscript.evaluate(point, &[]))?;
        (0..size).contains(&index).then_some(position * size + index)
    };
    map.results().iter().zip(shape).try_fold(0, step).map(|position| position as usize)
}

/// Moves the bytes of each element, for an op whose body only yields its input.
fn rearrange(ir: &Ir, op: Structured, input: Attr) -> Option<Attr> {
    let [from, to] = [0, 1].map(|at| op.0.operand(ir, at).ty(ir));
    let gather = match from.element(ir).bit_width(ir)? {
        8 => gather_rows::<1>,
        16 => gather_rows::<2>,
        32 => gather_rows::<4>,
        64 => gather_rows::<8>,
        _ => return None,
    };
    require(op.yielded(ir) == [op.body(ir).argument(ir, 0)] && op.map(ir, 1).is_permutation())?;
    let data =
        Some(input.as_elements(ir)?.stored_bytes()).filter(|data| Some(data.len() as u64) == from.byte_size(ir))?;
    let (order, sources) = (op.map(ir, 1).dim_positions()?, op.map(ir, 0).dim_positions()?);
    let strides = row_major_strides(from.shape(ir));
    let step = |dim: usize| {
        sources.iter().zip(&strides).filter(|(source, _)| **source == dim).map(|(_, &it)| it as usize).sum()
    };
    let steps: Vec<usize> = order.iter().map(|&dim| step(dim)).collect();
    let ((&length, rows), &last_step) = (to.shape(ir).split_last()?, steps.last()?);
    let mut row_starts = Vec::new();
    for_each_point(rows, |row| {
        row_starts.push(row.iter().zip(&steps).map(|(&index, step)| index as usize * step).sum());
        Some(())
    })?;
    Some(Attr::dense_from_bytes(ir, to, gather(data, &row_starts, length as usize, last_step)))
}

/// Collects rows of `length` elements that are `step` apart in `data`. It goes tile by tile, so that a transposition
/// uses all of a cache line before losing it.
fn gather_rows<const WIDTH: usize>(data: &[u8], row_starts: &[usize], length: usize, step: usize) -> Vec<u8> {
    const TILE: usize = 32;
    let elements = data.as_chunks::<WIDTH>().0;
    let mut gathered = vec![[0; WIDTH]; row_starts.len() * length];
    for (band, starts) in gathered.chunks_mut(TILE * length).zip(row_starts.chunks(TILE)) {
        for first in (0..length).step_by(TILE) {
            for (row, start) in band.chunks_mut(length).zip(starts) {
                for (column, element) in row.iter_mut().enumerate().skip(first).take(TILE) {
                    *element = elements[start + column * step];
                }
            }
        }
    }
    gathered.into_flattened()
}

/// The value of all elements of an init that is a constant splat or a fill.
fn initial_element(ir: &Ir, init: Value) -> Option<Scalar> {
    purlin_linalg::Fill::value_of(ir, init).unwrap_or(init).constant(ir)?.as_scalar_or_splat(ir)
}

fn evaluate(ir: &Ir, op: Structured, inputs: &[Attr], extents: &[i64]) -> Option<Attr> {
    let init = op.inits(ir)[0];
    let ty: Type = init.ty(ir);
    let start = if ignores_init(ir, op, inputs.len()) { None } else { Some(initial_element(ir, init)?) };
    let mut results: Vec<Option<Scalar>> = vec![start; ty.element_count(ir)? as usize];
    let (maps, arguments) = (op.maps(ir), op.body(ir).arguments(ir));
    let mut values = FxHashMap::default();
    for_each_point(extents, |point| {
        for (at, input) in inputs.iter().enumerate() {
            let element = input.as_scalar_or_splat(ir).or_else(|| {
                let shape = op.0.operand(ir, at).ty(ir).ranked_shape(ir)?;
                Some(input.as_elements(ir)?.get(position(maps[at], shape, point)?))
            });
            values.insert(arguments[at], element?);
        }
        let target = position(maps[inputs.len()], ty.shape(ir), point)?;
        values.extend(results[target].clone().map(|old| (arguments[inputs.len()], old)));
        payload(ir, op).try_for_each(|scalar| run(ir, scalar, point, &mut values))?;
        results[target] = Some(value_of(ir, &values, op.yielded(ir)[0])?);
        Some(())
    })?;
    Some(Attr::dense_from_scalars(ir, ty, results.into_iter().collect::<Option<Vec<_>>>()?))
}

fn value_of(ir: &Ir, values: &FxHashMap<Value, Scalar>, value: Value) -> Option<Scalar> {
    let is_number = !value.ty(ir).is_shaped(ir) && value.ty(ir).bit_width(ir)? <= WIDEST_FOLDED_INTEGER;
    require(is_number)?;
    values.get(&value).cloned().or_else(|| value.constant(ir)?.as_scalar_or_splat(ir))
}

fn run(ir: &Ir, op: Op, point: &[i64], values: &mut FxHashMap<Value, Scalar>) -> Option<()> {
    if let Some(index) = op.cast::<Index>(ir) {
        values.insert(index.result(ir), ApInt::from_u64(64, point[index.dim(ir) as usize] as u64).into());
    } else if op.constant(ir).is_none() {
        let operands: Vec<Scalar> =
            op.operands(ir).iter().map(|&it| value_of(ir, values, it)).collect::<Option<_>>()?;
        let results = op.model::<dyn ScalarFunction>(ir)?.apply(ir, op, &operands)?;
        values.extend(op.results(ir).iter().copied().zip(results));
    }
    Some(())
}
