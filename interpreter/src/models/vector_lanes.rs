//! Vector ops that rearrange, mask and combine lanes. `vscale` is 1, so a scalable vector has its least size.

use purlin_ir::number::{ApInt, Float, Scalar};
use purlin_ir::{Context, Op, Shape, Type};
use purlin_vector::*;

use super::models;
use super::shared::one;
use crate::{Array, Data, Datum, Machine, Run, for_each_index};

pub fn register(ctx: &mut Context) {
    models!(ctx, Rearranging => rearrange, BitCast => bitcast, Step => step, VScale => vscale);
    models!(ctx, ConstantMask | CreateMask => make_mask, Mask => run_masked);
    models!(ctx, Reduction | MultiReduction => reduce, Scan => scan, Contract => contract, OuterProduct => outer_product);
}

fn result_shape<'ir>(m: &Machine<'ir>, op: Op) -> &'ir [i64] {
    op.result(m.ir, 0).ty(m.ir).shape(m.ir)
}

/// An element of a vector, or a scalar itself.
fn lane(m: &mut Machine, datum: &Datum, index: &[i64]) -> Run<Datum> {
    if datum.is_shaped() { m.read(datum, index) } else { Ok(datum.clone()) }
}

/// Whether a lane of a mask is set.
pub(super) fn is_set(m: &mut Machine, mask: &Datum, index: &[i64]) -> Run<bool> {
    let bit = m.read(mask, index)?;
    Ok(!m.int_of(&bit)?.is_zero())
}

/// Whether the `vector.mask` around an op, if there is one, lets a lane take part.
pub(super) fn is_active(m: &mut Machine, op: Op, index: &[i64]) -> Run<bool> {
    Mask::around(m.ir, op).map_or(Ok(true), |outer| is_set(m, &m.get(outer.mask(m.ir)).clone(), index))
}

fn rearrange(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, operands) = (m.ir, m.take_operands(op));
    let result = |(position, ty): (usize, Type)| {
        let element = |m: &mut Machine, index: &[i64]| match Rearranging(op).origin(ir, position, index) {
            Some((operand, at)) => lane(m, &operands[operand], &at),
            None => Ok(m.poison()),
        };
        if ty.is_vector(ir) { m.generate(ty.shape(ir), element) } else { element(m, &[]) }
    };
    op.result_types(ir).into_iter().enumerate().map(result).collect()
}

/// An element is undefined if any of its bits is.
fn bitcast(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, [from, to]) = (m.ir, [op.operand(m.ir, 0), op.result(m.ir, 0)].map(|value| value.ty(m.ir).element(m.ir)));
    let (Datum::Array(source), shape) = (m.get(op.operand(ir, 0)).clone(), result_shape(m, op)) else {
        return Err(m.not_a_number(m.get(op.operand(ir, 0))));
    };
    let [from_width, to_width] = [from, to].map(|ty| ty.bit_width(ir).unwrap_or(64) as usize);
    let zero = Scalar::Int(ApInt::zero(from_width as u32));
    let bits: Vec<Scalar> =
        source.elements.iter().map(|element| element.as_scalar().unwrap_or(&zero).clone()).collect();
    m.count(shape)?;
    let numbers = bitcast_row(ir, &bits, to).ok_or_else(|| m.unsupported("has elements with no bits"))?;
    let element = |(position, number): (usize, Scalar)| {
        let sources =
            &source.elements[position * to_width / from_width..((position + 1) * to_width).div_ceil(from_width)];
        sources.iter().find(|source| source.as_scalar().is_none()).cloned().unwrap_or(number.into())
    };
    one(Array { shape: shape.into(), elements: numbers.into_iter().enumerate().map(element).collect() })
}

fn step(m: &mut Machine, op: Op) -> Run<Data> {
    one(m.generate(result_shape(m, op), |_, index| Ok(Datum::index(index[0])))?)
}

fn vscale(_: &mut Machine, _: Op) -> Run<Data> {
    one(Datum::index(1))
}

fn make_mask(m: &mut Machine, op: Op) -> Run<Data> {
    let ir = m.ir;
    if let Some(poison) = op.operands(ir).iter().map(|&bound| m.get(bound)).find(|bound| bound.as_scalar().is_none()) {
        return one(m.filled(result_shape(m, op), poison.clone())?);
    }
    let bounds =
        op.cast::<ConstantMask>(ir).map_or_else(|| m.ints(op.operands(ir)), |it| Ok(it.mask_dim_sizes(ir).into()))?;
    let is_below = |index: &[i64]| index.iter().chain(&[0]).zip(&bounds).all(|(at, bound)| at < bound);
    one(m.generate(result_shape(m, op), |_, index| Ok(Datum::bool(is_below(index))))?)
}

/// The masked op asks for its mask itself.
fn run_masked(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, results) = (m.ir, m.run_body(op.region(m.ir, 0), Data::new())?);
    let Some(passthru) = Mask(op).passthru(ir) else { return Ok(results) };
    let (mask, passthru) = (m.get(Mask(op).mask(ir)).clone(), m.get(passthru).clone());
    one(m.generate(passthru.shape(), |m, index| {
        let source = if is_set(m, &mask, index)? { &results[0] } else { &passthru };
        m.read(source, index)
    })?)
}

fn combine(m: &Machine, kind: CombiningKind, lhs: &Datum, rhs: &Datum) -> Run<Datum> {
    match (lhs.as_scalar(), rhs.as_scalar()) {
        (Some(lhs), Some(rhs)) => {
            kind.apply(lhs, rhs).map(Datum::from).ok_or_else(|| m.unsupported("cannot combine such elements"))
        }
        (None, _) => Ok(lhs.clone()),
        (_, None) => Ok(rhs.clone()),
    }
}

/// Combines an element into a place of the accumulator, which is a vector or a scalar.
fn accumulate(m: &mut Machine, kind: CombiningKind, total: &mut Datum, index: &[i64], element: &Datum) -> Run {
    let old = lane(m, total, index)?;
    let new = combine(m, kind, &old, element)?;
    if total.is_shaped() {
        return m.write(total, index, new);
    }
    *total = new;
    Ok(())
}

fn reduce(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, mut operands) = (m.ir, m.take_operands(op));
    let (kind, reduced) = match op.cast::<MultiReduction>(ir) {
        Some(several) => (several.kind(ir), several.reduced(ir)),
        None => (Reduction(op).kind(ir), vec![true]),
    };
    let source = operands.remove(0);
    let neutral = || Some(kind.neutral(ir, op.result(ir, 0).ty(ir))?.as_scalar(ir)?.into());
    let mut total = operands.pop().or_else(neutral).ok_or_else(|| m.unsupported("cannot combine such elements"))?;
    m.count(source.shape())?;
    for_each_index(source.shape(), |index| {
        if !is_active(m, op, index)? {
            return Ok(());
        }
        let kept: Shape =
            index.iter().zip(&reduced).filter(|(_, is_reduced)| !**is_reduced).map(|(at, _)| *at).collect();
        let element = m.read(&source, index)?;
        accumulate(m, kind, &mut total, &kept, &element)
    })?;
    one(total)
}

fn scan(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, view) = (m.ir, Scan(op));
    let ([source, mut totals], dim) =
        ([0, 1].map(|at| m.take(op.operand_use(ir, at))), view.reduction_dim(ir) as usize);
    let running = m.generate(source.shape(), |m, index| {
        let (row, mut at) = ([&index[..dim], &index[dim + 1..]].concat(), Shape::from_slice(index));
        at[dim] -= i64::from(!view.inclusive(ir));
        if at[dim] >= 0 {
            let element = m.read(&source, &at)?;
            if index[dim] == 0 {
                m.write(&mut totals, &row, element)?;
            } else {
                accumulate(m, view.kind(ir), &mut totals, &row, &element)?;
            }
        }
        m.read(&totals, &row)
    })?;
    Ok([running, totals].into())
}

/// A factor as an element of the accumulator's type.
fn promoted(m: &Machine, factor: Datum, ty: Type) -> Datum {
    match (factor.as_scalar(), ty.float_format(m.ir)) {
        (Some(Scalar::Int(int)), None) => Scalar::Int(int.sext_or_trunc(ty.bit_width(m.ir).unwrap_or(64))).into(),
        (Some(Scalar::Int(int)), Some(format)) => Scalar::Float(Float::from_int(format, int, true)).into(),
        (Some(Scalar::Float(float)), Some(format)) => {
            Scalar::Float(float.convert(format, purlin_ir::number::Rounding::NearestEven)).into()
        }
        _ => factor,
    }
}

fn contract(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, view) = (m.ir, Contract(op));
    let ([lhs, rhs, mut total], dims) =
        ([0, 1, 2].map(|at| m.take(op.operand_use(ir, at))), [0, 1, 2].map(|at| view.dims(ir, at)));
    let (extents, element): (Shape, _) =
        (view.extents(ir).iter().map(|(size, _)| *size).collect(), view.acc(ir).ty(ir).element(ir));
    m.count(&extents)?;
    m.note_reduction(element);
    for_each_index(&extents, |index| {
        if !is_active(m, op, index)? {
            return Ok(());
        }
        let at = |operand: usize| dims[operand].iter().map(|&dim| index[dim]).collect::<Shape>();
        let [left, right] = [m.read(&lhs, &at(0))?, m.read(&rhs, &at(1))?].map(|factor| promoted(m, factor, element));
        let product = combine(m, CombiningKind::Mul, &left, &right)?;
        accumulate(m, view.kind(ir), &mut total, &at(2), &product)
    })?;
    one(total)
}

fn outer_product(m: &mut Machine, op: Op) -> Run<Data> {
    let (kind, operands) = (OuterProduct(op).kind(m.ir), m.take_operands(op));
    one(m.generate(result_shape(m, op), |m, index| {
        let (left, right) = (m.read(&operands[0], &index[..1])?, lane(m, &operands[1], &index[1..])?);
        let product = combine(m, CombiningKind::Mul, &left, &right)?;
        let old = operands.get(2).map(|acc| m.read(acc, index)).transpose()?;
        match (old, is_active(m, op, index)?) {
            (Some(old), true) => match [&left, &right, &old].map(|it| it.as_scalar()?.as_float()) {
                // A sum of floats is rounded once.
                [Some(left), Some(right), Some(old)] if kind == CombiningKind::Add => {
                    Ok(purlin_ir::number::Scalar::Float(left.mul_add(right, old)).into())
                }
                _ => combine(m, kind, &old, &product),
            },
            (None, true) => Ok(product),
            (old, false) => Ok(old.unwrap_or(m.poison())),
        }
    })?)
}
