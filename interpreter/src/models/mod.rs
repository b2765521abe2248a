//! What the stock dialects' ops mean.

#[cfg(feature = "affine")]
mod affine;
#[cfg(feature = "bufferization-ops")]
mod bufferization;
#[cfg(feature = "linalg")]
mod linalg;
#[cfg(feature = "memref")]
mod memref;
#[cfg(feature = "memref")]
mod memref_views;
mod scalar;
#[cfg(feature = "scf")]
mod scf;
#[cfg(feature = "tensor")]
mod tensor;
#[cfg(feature = "vector")]
mod vector;

use purlin_ir::Context;

use crate::{Data, Datum, Run};

/// Attaches a function to each list of ops: `models!(ctx, Load | Extract => load, Store => store)`.
macro_rules! models {
    ($ctx:expr, $($($op:ty)|+ => $model:expr),* $(,)?) => {$(
        let model: &'static fn(&mut $crate::Machine, ::purlin_ir::Op) -> $crate::Run<$crate::Data> = &const { $model as _ };
        $($ctx.attach::<dyn $crate::Execute, $op>(model);)+
    )*};
}
use models;

pub fn register(ctx: &mut Context) {
    scalar::register(ctx);
    #[cfg(feature = "affine")]
    affine::register(ctx);
    #[cfg(feature = "bufferization-ops")]
    bufferization::register(ctx);
    #[cfg(feature = "linalg")]
    linalg::register(ctx);
    #[cfg(feature = "memref")]
    memref::register(ctx);
    #[cfg(feature = "scf")]
    scf::register(ctx);
    #[cfg(feature = "tensor")]
    tensor::register(ctx);
    #[cfg(feature = "vector")]
    vector::register(ctx);
}

/// The results of an op that has one.
#[allow(dead_code, reason = "no model needs it when all features are off")]
fn one(datum: impl Into<Datum>) -> Run<Data> {
    Ok(smallvec::smallvec![datum.into()])
}

/// `dim` and `rank`, of tensors and of memrefs.
#[cfg(any(feature = "tensor", feature = "memref"))]
fn shape_query(m: &mut crate::Machine, op: purlin_ir::Op) -> Run<Data> {
    let shaped = m.get(op.operand(m.ir, 0));
    if !matches!(shaped, Datum::Array(_) | Datum::Buffer(_)) {
        return Err(m.not_a_number(shaped));
    }
    let Some(dim) = op.operands(m.ir).get(1) else { return one(Datum::index(shaped.shape().len() as i64)) };
    let size = usize::try_from(m.int(*dim)?).ok().and_then(|dim| shaped.shape().get(dim));
    one(Datum::index(*size.ok_or_else(|| m.undefined("asks for a dimension that its operand does not have"))?))
}

/// `load` and `extract`: a shaped operand, and then indices.
#[cfg(any(feature = "tensor", feature = "memref"))]
fn read_element(m: &mut crate::Machine, op: purlin_ir::Op) -> Run<Data> {
    let operands = op.operands(m.ir);
    one(m.read(&m.get(operands[0]).clone(), &m.ints(&operands[1..])?)?)
}

/// `store` and `insert`: an element, a shaped operand, and then indices.
#[cfg(any(feature = "tensor", feature = "memref"))]
fn write_element(m: &mut crate::Machine, op: purlin_ir::Op) -> Run<Data> {
    let (operands, mut shaped) = (op.operands(m.ir), m.take(op.operand_use(m.ir, 1)));
    m.write(&mut shaped, &m.ints(&operands[2..])?, m.get(operands[0]).clone())?;
    one(shaped)
}

/// Copies the source of an insertion into its slice of `dest`, and calls `visit` with each index that it writes.
#[cfg(any(feature = "tensor", feature = "scf"))]
fn insert_slice(
    m: &mut crate::Machine,
    op: purlin_ir::Op,
    dest: &mut Datum,
    mut visit: impl FnMut(&crate::Machine, &[i64]) -> Run,
) -> Run {
    let slice = op.model::<dyn purlin_interfaces::Subset>(m.ir).and_then(|subset| subset.slice(m.ir, op));
    let part = m.part(&slice.ok_or_else(|| m.unsupported("is not the insertion of a slice"))?, dest.shape())?;
    let source = m.get(op.operand(m.ir, 0)).clone();
    let long = |sizes: &[i64]| sizes.iter().copied().filter(|size| *size != 1).collect::<purlin_ir::Shape>();
    m.require(
        long(source.shape()) == long(&part.sizes),
        format_args!("puts the sizes {:?} into {:?}", source.shape(), part.sizes),
    )?;
    let source = m.reshaped(source, &part.sizes)?;
    crate::for_each_index(&part.sizes, |index| {
        let (element, target) = (m.read(&source, index)?, part.locate(index));
        visit(m, &target)?;
        m.write(dest, &target, element)
    })
}

/// The sizes that a one-dimensional tensor or buffer holds.
#[cfg(any(feature = "tensor", feature = "memref"))]
fn read_sizes(m: &mut crate::Machine, list: &Datum) -> Run<purlin_ir::Shape> {
    let size = |at: i64| m.read(list, &[at]).and_then(|size| Ok(m.int_of(&size)?.to_i64().unwrap_or(-1)));
    (0..list.shape().first().copied().unwrap_or(0)).map(size).collect()
}
