//! Vectors: their elements, their way to and from memory, and printing.

use purlin_ir::{Context, Op, Shape, Type};
use purlin_vector::*;

use super::models;
use super::shared::one;
use crate::{Data, Datum, Machine, Run, for_each_index};

pub fn register(ctx: &mut Context) {
    purlin_vector::register(ctx);
    models!(ctx, Broadcast => broadcast, Extract => extract, Insert => insert, Print => print);
    models!(ctx, Load => load, Store => store, TransferRead | TransferWrite => transfer);
}

fn fixed_shape<'ir>(m: &Machine<'ir>, ty: Type) -> Run<&'ir [i64]> {
    if ty.scalable_dims(m.ir).contains(&true) {
        Err(m.unsupported("has a scalable vector"))
    } else {
        Ok(ty.shape(m.ir))
    }
}

fn broadcast(m: &mut Machine, op: Op) -> Run<Data> {
    let (source, shape) = (m.get(op.operand(m.ir, 0)).clone(), fixed_shape(m, op.result(m.ir, 0).ty(m.ir))?);
    let stretched = |index: &[i64]| {
        index[shape.len() - source.shape().len()..]
            .iter()
            .zip(source.shape())
            .map(|(at, size)| at % size)
            .collect::<Shape>()
    };
    one(m.generate(shape, |m, index| {
        if let Datum::Array(_) = source { m.read(&source, &stretched(index)) } else { Ok(source.clone()) }
    })?)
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
    one(if ty.is_vector(m.ir) { m.generate(fixed_shape(m, ty)?, element)? } else { element(m, &[0; 8])? })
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

/// `start`, with a vector's index added to its last dimensions.
fn shifted(start: &[i64], index: &[i64]) -> Shape {
    let mut sum = Shape::from_slice(start);
    sum.iter_mut().rev().zip(index.iter().rev()).for_each(|(at, more)| *at = at.saturating_add(*more));
    sum
}

/// The vector of a type that starts at an index of a buffer. In a buffer of vectors, that is one element.
pub(super) fn load_at(m: &mut Machine, base: purlin_ir::Value, start: &[i64], ty: Type) -> Run<Data> {
    let buffer = m.get(base).clone();
    if base.ty(m.ir).element(m.ir) == ty {
        return one(m.read(&buffer, start)?);
    }
    one(m.generate(fixed_shape(m, ty)?, |m, index| m.read(&buffer, &shifted(start, index)))?)
}

/// The reverse of [`load_at`].
pub(super) fn store_at(m: &mut Machine, base: purlin_ir::Value, start: &[i64], value: purlin_ir::Value) -> Run<Data> {
    let (mut buffer, vector) = (m.get(base).clone(), m.get(value).clone());
    match base.ty(m.ir).element(m.ir) == value.ty(m.ir) {
        true => m.write(&mut buffer, start, vector),
        false => for_each_index(vector.shape(), |index| {
            m.read(&vector, index).and_then(|it| m.write(&mut buffer, &shifted(start, index), it))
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
    if view.base(ir).ty(ir).element(ir).is_vector(ir) {
        return Err(m.unsupported("transfers elements that are vectors themselves"));
    }
    let (mut base, start, shape) =
        (m.take(view.base_use(ir)), m.ints(view.indices(ir))?, fixed_shape(m, view.vector(ir).ty(ir))?);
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
        let lane = |mask: &Datum| {
            (0..mask.shape().len()).map(|dim| masked.get(dim).map_or(0, |at| index[*at])).collect::<Shape>()
        };
        let bit = mask.as_ref().map_or(Ok(Datum::bool(true)), |mask| m.read(mask, &lane(mask)))?;
        Ok((!is_past_end && !m.int_of(&bit)?.is_zero()).then_some(target))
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

fn print(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, op) = (m.ir, Print(op));
    let value =
        op.source(ir).map(|value| m.spell(&m.get(value).clone(), value.ty(ir))).transpose()?.unwrap_or_default();
    let end = op.string_literal(ir).unwrap_or(["", "\n", ", ", "( ", " )"][op.punctuation(ir) as usize]);
    m.print(&(value + end)).map(|()| Data::new())
}
