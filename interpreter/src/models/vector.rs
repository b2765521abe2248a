//! Vectors: their elements, their way to and from memory, and printing.

use purlin_ir::{Context, Op, Shape, Type};
use purlin_vector::*;

use super::models;
use super::shared::one;
use super::vector_lanes::{is_active, is_set};
use crate::{Data, Datum, Machine, Run, for_each_index};

pub fn register(ctx: &mut Context) {
    purlin_vector::register(ctx);
    models!(ctx, Extract => extract, Insert => insert, Print => print);
    models!(ctx, Load => load, Store => store, TransferRead | TransferWrite => transfer);
    models!(ctx, LaneAccess => access_lanes, TypeCast => type_cast);
    super::vector_lanes::register(ctx);
}

fn joined(outer: &[i64], inner: &[i64]) -> Shape {
    outer.iter().chain(inner).copied().collect()
}

fn is_inside(index: &[i64], shape: &[i64]) -> bool {
    index.iter().zip(shape).all(|(at, size)| (0..*size).contains(at))
}

/// A position that is out of bounds gives poison.
fn extract(m: &mut Machine, op: Op) -> Run<Data> {
    let (source, position, ty) =
        (m.get(op.operand(m.ir, 0)).clone(), m.mixed(&Extract(op).position(m.ir))?, op.result(m.ir, 0).ty(m.ir));
    let element = |m: &mut Machine, inner: &[i64]| match is_inside(&position, source.shape()) {
        true => m.read(&source, &joined(&position, &inner[..source.shape().len() - position.len()])),
        false => Ok(m.poison()),
    };
    one(if ty.is_vector(m.ir) { m.generate(ty.shape(m.ir), element)? } else { element(m, &[0; 8])? })
}

fn insert(m: &mut Machine, op: Op) -> Run<Data> {
    let ([value, mut dest], position) =
        ([0, 1].map(|at| m.take(op.operand_use(m.ir, at))), m.mixed(&Insert(op).position(m.ir))?);
    let rest = dest.shape().len().saturating_sub(position.len());
    match value {
        _ if !is_inside(&position, dest.shape()) => dest = m.filled(&Shape::from_slice(dest.shape()), m.poison())?,
        Datum::Array(_) => for_each_index(value.shape(), |inner| {
            m.read(&value, inner).and_then(|it| m.write(&mut dest, &joined(&position, &inner[..rest]), it))
        })?,
        element => m.write(&mut dest, &position, element)?,
    }
    one(dest)
}

/// `start`, with a vector's index added to its last dimensions. A dimension that the buffer lacks has one element.
fn shifted(m: &Machine, start: &[i64], index: &[i64]) -> Run<Shape> {
    let lacking = &index[..index.len().saturating_sub(start.len())];
    m.require(
        lacking.iter().all(|at| *at == 0),
        format_args!("is out of bounds: lane {index:?} lies past a buffer of rank {}", start.len()),
    )?;
    let mut sum = Shape::from_slice(start);
    sum.iter_mut().rev().zip(index.iter().rev()).for_each(|(at, more)| *at = at.saturating_add(*more));
    Ok(sum)
}

/// The vector of a type that starts at an index of a buffer. In a buffer of vectors, that is one element.
pub(super) fn load_at(m: &mut Machine, base: purlin_ir::Value, start: &[i64], ty: Type) -> Run<Data> {
    let buffer = m.get(base).clone();
    if base.ty(m.ir).element(m.ir) == ty {
        return one(m.read(&buffer, start)?);
    }
    one(m.generate(ty.shape(m.ir), |m, index| m.read(&buffer, &shifted(m, start, index)?))?)
}

/// The reverse of [`load_at`].
pub(super) fn store_at(m: &mut Machine, base: purlin_ir::Value, start: &[i64], value: purlin_ir::Value) -> Run<Data> {
    let (mut buffer, vector) = (m.get(base).clone(), m.get(value).clone());
    match base.ty(m.ir).element(m.ir) == value.ty(m.ir) {
        true => m.write(&mut buffer, start, vector),
        false => for_each_index(vector.shape(), |index| {
            m.read(&vector, index).and_then(|it| m.write(&mut buffer, &shifted(m, start, index)?, it))
        }),
    }
    .map(|()| Data::new())
}

fn load(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, op) = (m.ir, Load(op));
    load_at(m, op.base(ir), &m.ints(op.indices(ir))?, op.result(ir).ty(ir))
}

fn store(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, op) = (m.ir, Store(op));
    store_at(m, op.base(ir), &m.ints(op.indices(ir))?, op.value(ir))
}

fn transfer(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, view) = (m.ir, Transfer(op));
    if view.base(ir).ty(ir).element(ir) != view.vector(ir).ty(ir).element(ir) {
        return Err(m.unsupported("transfers elements that are not of the type of its lanes"));
    }
    let (mut base, start, shape) =
        (m.take(view.base_use(ir)), m.ints(view.indices(ir))?, view.vector(ir).ty(ir).shape(m.ir));
    let dims: Vec<Option<usize>> = view.permutation_map(ir).results().iter().map(|result| result.as_dim()).collect();
    let (mask, in_bounds) = (view.mask(ir).map(|mask| m.get(mask).clone()), view.in_bounds(ir).collect::<Vec<_>>());
    // The mask's dimensions are in the order of the base's, without broadcast ones.
    let mut masked: Vec<usize> = (0..dims.len()).filter(|at| dims[*at].is_some()).collect();
    masked.sort_by_key(|at| dims[*at]);
    let locate = |m: &mut Machine, sizes: &[i64], index: &[i64]| {
        let mut target = start.clone();
        dims.iter()
            .zip(index)
            .filter_map(|(dim, at)| Some(((*dim)?, at)))
            .for_each(|(dim, at)| target[dim] = target[dim].saturating_add(*at));
        let is_past_end = dims
            .iter()
            .zip(&in_bounds)
            .any(|(dim, sure)| !sure && dim.is_some_and(|dim| sizes.get(dim).is_some_and(|size| target[dim] >= *size)));
        let lane: Shape = (0..masked.len().max(1)).map(|dim| masked.get(dim).map_or(0, |at| index[*at])).collect();
        let takes_part = is_active(m, op, &lane)? && mask.as_ref().map_or(Ok(true), |mask| is_set(m, mask, &lane))?;
        Ok((takes_part && !is_past_end).then_some(target))
    };
    if !view.is_write(ir) {
        let padding = m.get(TransferRead(op).padding(ir)).clone();
        return one(m.generate(shape, |m, index| {
            locate(m, base.shape(), index)?.map_or(Ok(padding.clone()), |at| m.read(&base, &at))
        })?);
    }
    let vector = m.get(view.vector(ir)).clone();
    m.count(shape)?;
    for_each_index(shape, |index| match locate(m, base.shape(), index)? {
        Some(target) => m.read(&vector, index).and_then(|element| m.write(&mut base, &target, element)),
        None => Ok(()),
    })?;
    one(base)
}

fn access_lanes(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, view) = (m.ir, LaneAccess(op));
    let [mut base, mask, mut lanes] = [view.base(ir), view.mask(ir), view.lanes(ir)].map(|value| m.get(value).clone());
    let (start, offsets) = (m.ints(view.indices(ir))?, view.offsets(ir).map(|offsets| m.get(offsets).clone()));
    let (mut active, shape) = (0, view.lanes(ir).ty(ir).shape(ir));
    m.count(shape)?;
    for_each_index(shape, |lane| {
        if !is_active(m, op, lane)? || !is_set(m, &mask, lane)? {
            return Ok(());
        }
        let target = match &offsets {
            Some(offsets) => {
                let offset = m.read(offsets, lane)?;
                run_on(shifted(m, &start, &[m.int_of(&offset)?.to_i64().unwrap_or(i64::MAX)])?, base.shape())
            }
            None if view.is_packed(ir) => shifted(m, &start, &[active])?,
            None => shifted(m, &start, lane)?,
        };
        active += 1;
        let (from, to) = if view.is_write(ir) {
            ((&lanes, lane), (&mut base, &target[..]))
        } else {
            ((&base, &target[..]), (&mut lanes, lane))
        };
        m.read(from.0, from.1).and_then(|element| m.write(to.0, to.1, element))
    })?;
    one(if view.is_write(ir) { base } else { lanes })
}

/// An index whose last coordinate may be outside its row, as one into the rows that come before or after it.
fn run_on(mut index: Shape, shape: &[i64]) -> Shape {
    for dim in (1..index.len()).rev().filter(|&dim| shape[dim] > 0) {
        index[dim - 1] = index[dim - 1].saturating_add(index[dim].div_euclid(shape[dim]));
        index[dim] = index[dim].rem_euclid(shape[dim]);
    }
    index
}

/// The cells of an allocation stay what they are, and the view regroups them.
fn type_cast(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, (from, to)) = (m.ir, (op.operand(m.ir, 0).ty(m.ir), op.result(m.ir, 0).ty(m.ir)));
    let source = m.view_of(m.get(op.operand(ir, 0)))?;
    let (cells, start) = match (source.cells, source.reinterpreted) {
        (_, None) => (from.element(ir), source.offset),
        (Some(cells), Some((_, start))) if source.offset == 0 => (cells, start),
        _ => return Err(m.unsupported("casts a view that already regroups its elements")),
    };
    let reinterpreted = Some((to.element(ir), start)).filter(|_| cells != to.element(ir));
    let (sizes, offset) = (to.shape(ir), if reinterpreted.is_some() { 0 } else { start });
    let cells = reinterpreted.map(|_| cells);
    one(crate::View {
        reinterpreted,
        cells,
        offset,
        sizes: sizes.into(),
        strides: purlin_ir::row_major_strides(sizes),
        ..source.clone()
    })
}

fn print(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, op) = (m.ir, Print(op));
    let value =
        op.source(ir).map(|value| m.spell(&m.get(value).clone(), value.ty(ir))).transpose()?.unwrap_or_default();
    m.print(&(value + print_ending(ir, op))).map(|()| Data::new())
}

/// What a `vector.print` writes after its value.
pub fn print_ending(ir: &purlin_ir::Ir, op: Print) -> &str {
    op.string_literal(ir).unwrap_or(["", "\n", ", ", "( ", " )"][op.punctuation(ir) as usize])
}
