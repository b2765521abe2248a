//! Tensors are values: each op makes a new one.

use purlin_ir::number::{ApInt, Float, Scalar};
use purlin_ir::{Context, Op, Region, Shape};
use purlin_tensor::*;

use super::models;
use super::shared::{Part, insert_slice, one, read_element, read_sizes, shape_query, write_element};
use crate::{Array, Data, Datum, Machine, Run, for_each_index};

pub fn register(ctx: &mut Context) {
    purlin_tensor::register(ctx);
    models!(ctx, Dim | Rank => shape_query, Extract => read_element, Insert => write_element);
    models!(ctx, Empty => empty, FromElements => from_elements, Splat => splat, Generate => generate, Pad => pad, Concat => concat);
    models!(ctx, ExtractSlice => extract_slice, InsertSlice => insert, Gather => gather, Scatter => scatter);
    models!(ctx, Cast => cast, Bitcast => bitcast, Reshape => reshape, ExpandShape => expand, CollapseShape => collapse);
}

/// The one result, whose sizes must be those that its type promises.
fn checked(m: &mut Machine, op: Op, result: Datum) -> Run<Data> {
    m.require_shape(result.shape(), op.result(m.ir, 0).ty(m.ir))?;
    one(result)
}

/// An operand that must be a tensor with known sizes.
pub(super) fn tensor(m: &mut Machine, op: Op, position: usize) -> Run<Datum> {
    match m.take(op.operand_use(m.ir, position)) {
        array @ Datum::Array(_) => Ok(array),
        other => Err(m.not_a_number(&other)),
    }
}

/// The result's shape, where the operands from `first` on are its open sizes.
fn given_shape(m: &Machine, op: Op, first: usize) -> Run<Shape> {
    m.shape_with(op.result(m.ir, 0).ty(m.ir), &op.operands(m.ir)[first..])
}

fn empty(m: &mut Machine, op: Op) -> Run<Data> {
    one(m.filled(&given_shape(m, op, 0)?, m.poison())?)
}

fn splat(m: &mut Machine, op: Op) -> Run<Data> {
    one(m.filled(&given_shape(m, op, 1)?, m.get(op.operand(m.ir, 0)).clone())?)
}

fn from_elements(m: &mut Machine, op: Op) -> Run<Data> {
    one(Array { shape: op.result(m.ir, 0).ty(m.ir).shape(m.ir).into(), elements: m.take_operands(op).into_vec() })
}

fn element_at(m: &mut Machine, region: Region, index: &[i64]) -> Run<Datum> {
    Ok(m.run_body(region, index.iter().map(|at| Datum::index(*at)).collect())?.remove(0))
}

fn generate(m: &mut Machine, op: Op) -> Run<Data> {
    one(m.generate(&given_shape(m, op, 0)?, |m, index| element_at(m, op.region(m.ir, 0), index))?)
}

fn pad(m: &mut Machine, op: Op) -> Run<Data> {
    let (low, high, source) =
        (m.mixed(&Pad(op).low_sizes(m.ir))?, m.mixed(&Pad(op).high_sizes(m.ir))?, tensor(m, op, 0)?);
    m.require(low.iter().chain(&high).all(|amount| *amount >= 0), format_args!("pads by a negative amount"))?;
    let shape: Shape =
        (0..low.len()).map(|dim| source.shape()[dim].saturating_add(low[dim]).saturating_add(high[dim])).collect();
    let padded = m.generate(&shape, |m, index| {
        let inner: Shape = index.iter().zip(&low).map(|(at, low)| at - low).collect();
        let is_inside = inner.iter().zip(source.shape()).all(|(at, size)| (0..*size).contains(at));
        if is_inside { m.read(&source, &inner) } else { element_at(m, op.region(m.ir, 0), index) }
    })?;
    checked(m, op, padded)
}

fn concat(m: &mut Machine, op: Op) -> Run<Data> {
    let axis = Concat(op).dim(m.ir) as usize;
    let inputs = (0..op.operands(m.ir).len()).map(|at| tensor(m, op, at)).collect::<Run<Data>>()?;
    let mut shape = Shape::from_slice(inputs[0].shape());
    shape[axis] = inputs.iter().map(|input| input.shape()[axis]).sum();
    let (mut whole, mut offset) = (m.filled(&shape, m.poison())?, 0);
    for input in &inputs {
        let agrees = (0..shape.len()).all(|dim| dim == axis || input.shape()[dim] == shape[dim]);
        m.require(agrees, format_args!("has operands whose other sizes differ"))?;
        for_each_index(input.shape(), |index| {
            let (element, mut target) = (m.read(input, index)?, Shape::from_slice(index));
            target[axis] += offset;
            m.write(&mut whole, &target, element)
        })?;
        offset += input.shape()[axis];
    }
    checked(m, op, whole)
}

fn extract_slice(m: &mut Machine, op: Op) -> Run<Data> {
    let (source, op) = (tensor(m, op, 0)?, ExtractSlice(op));
    let part = Part::of(m, &op.slice(m.ir), source.shape())?;
    let elements = m.generate(&part.sizes, |m, index| m.read(&source, &part.locate(index)))?;
    one(m.reshaped(elements, &m.mixed(&op.result_sizes(m.ir))?)?)
}

fn insert(m: &mut Machine, op: Op) -> Run<Data> {
    let mut dest = tensor(m, op, 1)?;
    insert_slice(m, op, &mut dest, |_, _| Ok(()))?;
    one(dest)
}

/// Calls `visit` with the index in the `whole` tensor of each gathered or scattered element. Returns the shape of
/// those elements, with a 1 for each dimension in `dims`.
fn for_each_pick(
    m: &mut Machine,
    indices: &Datum,
    dims: &[i64],
    whole: &[i64],
    mut visit: impl FnMut(&mut Machine, &Shape) -> Run,
) -> Run<Shape> {
    let batch = &indices.shape()[..indices.shape().len() - 1];
    let rest = (0..).zip(whole).map(|(dim, size)| if dims.contains(&dim) { 1 } else { *size });
    let shape: Shape = batch.iter().copied().chain(rest).collect();
    m.count(&shape)?;
    for_each_index(&shape, |index| {
        let (mut entry, mut picked) =
            (Shape::from_slice(&index[..batch.len()]), Shape::from_slice(&index[batch.len()..]));
        entry.push(0);
        for &dim in dims {
            let coordinate = m.read(indices, &entry)?;
            picked[dim as usize] = m.int_of(&coordinate)?.to_i64().unwrap_or(-1);
            entry[batch.len()] += 1;
        }
        visit(m, &picked)
    })?;
    Ok(shape)
}

fn gather(m: &mut Machine, op: Op) -> Run<Data> {
    let (source, indices, dims, mut elements) =
        (tensor(m, op, 0)?, tensor(m, op, 1)?, Gather(op).gather_dims(m.ir), Vec::new());
    let mut shape = for_each_pick(m, &indices, dims, source.shape(), |m, index| {
        m.read(&source, index).map(|element| elements.push(element))
    })?;
    if op.result(m.ir, 0).ty(m.ir).rank(m.ir) < shape.len() {
        dims.iter().rev().for_each(|dim| _ = shape.remove(indices.shape().len() - 1 + *dim as usize));
    }
    checked(m, op, Array { shape, elements }.into())
}

fn scatter(m: &mut Machine, op: Op) -> Run<Data> {
    let (source, mut dest, indices) = (tensor(m, op, 0)?, tensor(m, op, 1)?, tensor(m, op, 2)?);
    let flat = m.reshaped(source.clone(), &[source.shape().iter().product()])?;
    let (whole, mut written) = (Shape::from_slice(dest.shape()), rustc_hash::FxHashSet::default());
    for_each_pick(m, &indices, Scatter(op).scatter_dims(m.ir), &whole, |m, index| {
        let element = m.read(&flat, &[written.len() as i64])?;
        m.require(written.insert(index.clone()), format_args!("writes element {index:?} twice"))?;
        m.write(&mut dest, index, element)
    })?;
    one(dest)
}

fn cast(m: &mut Machine, op: Op) -> Run<Data> {
    let source = tensor(m, op, 0)?;
    checked(m, op, source)
}

fn bitcast(m: &mut Machine, op: Op) -> Run<Data> {
    let format = op.result(m.ir, 0).ty(m.ir).element(m.ir).float_format(m.ir);
    let convert = |bits: ApInt| {
        format.map_or(Scalar::Int(bits.clone()), |format| {
            Scalar::Float(Float::from_bits(format, bits.to_u128().unwrap_or_default()))
        })
    };
    m.elementwise(op, |_, element| {
        one(element[0].as_scalar().map_or(element[0].clone(), |scalar| convert(scalar.to_bits()).into()))
    })
}

fn reshape_to(m: &mut Machine, op: Op, shape: &[i64]) -> Run<Data> {
    let source = tensor(m, op, 0)?;
    let result = m.reshaped(source, shape)?;
    checked(m, op, result)
}

fn reshape(m: &mut Machine, op: Op) -> Run<Data> {
    let shape = read_sizes(m, &m.get(op.operand(m.ir, 1)).clone())?;
    reshape_to(m, op, &shape)
}

fn expand(m: &mut Machine, op: Op) -> Run<Data> {
    let (shape, source) = (m.mixed(&ExpandShape(op).result_sizes(m.ir))?, m.get(op.operand(m.ir, 0)).shape());
    m.require(
        ExpandShape(op).groups(m.ir).collapse(&shape)[..] == *source,
        format_args!("splits the sizes {source:?} into {shape:?}"),
    )?;
    reshape_to(m, op, &shape)
}

fn collapse(m: &mut Machine, op: Op) -> Run<Data> {
    let source = tensor(m, op, 0)?;
    let shape = CollapseShape(op).groups(m.ir).collapse(source.shape());
    let result = m.reshaped(source, &shape)?;
    checked(m, op, result)
}
