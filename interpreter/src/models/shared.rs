//! What the models of several dialects have in common.
#![allow(dead_code, reason = "which of these are needed depends on the features")]

use purlin_interfaces::{Slice, Subset};
use purlin_ir::{Op, Shape};

use crate::{Data, Datum, Machine, Run, for_each_index};

/// The results of an op that has one.
pub fn one(datum: impl Into<Datum>) -> Run<Data> {
    Ok(datum.into().into())
}

/// An op that only gives advice.
pub fn nothing(_: &mut Machine, _: Op) -> Run<Data> {
    Ok(Data::new())
}

/// A slice with all its numbers known.
pub struct Part {
    pub offsets: Shape,
    pub sizes: Shape,
    pub strides: Shape,
}

impl Part {
    /// The numbers of a slice of a shape, which it must lie in.
    pub fn of(m: &Machine, slice: &Slice, whole: &[i64]) -> Run<Part> {
        let (offsets, sizes, strides) = (m.mixed(&slice.offsets)?, m.mixed(&slice.sizes)?, m.mixed(&slice.strides)?);
        let is_inside = |dim: usize| {
            let [offset, size, stride] = [offsets[dim], sizes[dim], strides[dim]].map(i128::from);
            let allowed = 0..i128::from(whole[dim]);
            // Tiling among more threads than there are elements leaves the last ones empty slices past the end.
            (size == 0 && offset >= 0)
                || (size > 0 && allowed.contains(&offset) && allowed.contains(&(offset + (size - 1) * stride)))
        };
        m.require(
            whole.len() == sizes.len() && (0..whole.len()).all(is_inside),
            format_args!("is out of bounds: offsets {offsets:?}, sizes {sizes:?}, strides {strides:?} in {whole:?}"),
        )?;
        Ok(Part { offsets, sizes, strides })
    }

    /// The index in the whole of an index in the part.
    pub fn locate(&self, index: &[i64]) -> Shape {
        index.iter().zip(&self.offsets).zip(&self.strides).map(|((at, offset), stride)| offset + at * stride).collect()
    }
}

/// `dim` and `rank`, of tensors and of memrefs.
pub fn shape_query(m: &mut Machine, op: Op) -> Run<Data> {
    let shaped = m.get(op.operand(m.ir, 0));
    if !shaped.is_shaped() {
        return Err(m.not_a_number(shaped));
    }
    let Some(dim) = op.operands(m.ir).get(1) else { return one(Datum::index(shaped.shape().len() as i64)) };
    let size = usize::try_from(m.int(*dim)?).ok().and_then(|dim| shaped.shape().get(dim));
    one(Datum::index(*size.ok_or_else(|| m.undefined("asks for a dimension that its operand does not have"))?))
}

/// `load` and `extract`: a shaped operand, and then indices.
pub fn read_element(m: &mut Machine, op: Op) -> Run<Data> {
    let operands = op.operands(m.ir);
    one(m.read(&m.get(operands[0]).clone(), &m.ints(&operands[1..])?)?)
}

/// `store` and `insert`: an element, a shaped operand, and then indices.
pub fn write_element(m: &mut Machine, op: Op) -> Run<Data> {
    let (operands, mut shaped) = (op.operands(m.ir), m.take(op.operand_use(m.ir, 1)));
    m.write(&mut shaped, &m.ints(&operands[2..])?, m.get(operands[0]).clone())?;
    one(shaped)
}

/// Copies the source of an insertion into its slice of `dest`, and calls `visit` with each index that it writes.
pub fn insert_slice(m: &mut Machine, op: Op, dest: &mut Datum, mut visit: impl FnMut(&Machine, &[i64]) -> Run) -> Run {
    let slice = op.model::<dyn Subset>(m.ir).and_then(|subset| subset.slice(m.ir, op));
    let part = Part::of(m, &slice.ok_or_else(|| m.unsupported("is not the insertion of a slice"))?, dest.shape())?;
    let source = m.get(op.operand(m.ir, 0)).clone();
    let long = |sizes: &[i64]| sizes.iter().copied().filter(|size| *size != 1).collect::<Shape>();
    m.require(
        long(source.shape()) == long(&part.sizes),
        format_args!("puts the sizes {:?} into {:?}", source.shape(), part.sizes),
    )?;
    let source = m.reshaped(source, &part.sizes)?;
    for_each_index(&part.sizes, |index| {
        let (element, target) = (m.read(&source, index)?, part.locate(index));
        visit(m, &target)?;
        m.write(dest, &target, element)
    })
}

/// The sizes that a one-dimensional tensor or buffer holds.
pub fn read_sizes(m: &mut Machine, list: &Datum) -> Run<Shape> {
    let size = |at: i64| m.read(list, &[at]).and_then(|size| Ok(m.int_of(&size)?.to_i64().unwrap_or(-1)));
    (0..list.shape().first().copied().unwrap_or(0)).map(size).collect()
}
