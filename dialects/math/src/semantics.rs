//! What each op computes on one element, and when that is folded.
//!
//! Functions that cannot be exact are computed in `f64`, correctly rounded, and then narrowed.
//! Like MLIR, we fold those only for `f32` and `f64`,
//! since a target may compute narrower formats in its own way.

use purlin_interfaces::{CreatesPoison, Fold, FoldedResults, ScalarFunction, Scalars, fold_elementwise};
use purlin_ir::number::{ApInt, Float, FloatFormat, Scalar};
use purlin_ir::{Attr, Context, Ir, Op, OpView};

use crate::*;

/// The row of a [`FloatUnary`] op.
pub(crate) enum Unary {
    Exact(fn(Float) -> Float),
    Folded(fn(f64) -> f64),
    /// Not folded below the start of its domain.
    FoldedFrom(f64, fn(f64) -> f64),
    Unfolded(fn(f64) -> f64),
}

/// The row of a [`FloatBinary`] op.
pub(crate) enum Binary {
    Exact(fn(Float, Float) -> Float),
    Folded(fn(f64, f64) -> f64),
}

/// The row of a [`Classify`] op.
pub(crate) struct Class(pub fn(Float) -> bool);

/// The row of an [`IntUnary`] op.
pub(crate) struct IntFunction(pub fn(&ApInt) -> ApInt);

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn ScalarFunction, FloatUnary>(&float_unary);
    ctx.attach::<dyn ScalarFunction, FloatBinary>(&float_binary);
    ctx.attach::<dyn ScalarFunction, Classify>(&classify);
    ctx.attach::<dyn ScalarFunction, IntUnary>(&int_unary);
    ctx.attach::<dyn ScalarFunction, IPowI>(&int_power);
    ctx.attach::<dyn CreatesPoison, IPowI>(&|_: &Ir, _| true);
    ctx.attach::<dyn ScalarFunction, FPowI>(&float_power);
    ctx.attach::<dyn ScalarFunction, Fma>(&fused_multiply_add);
    ctx.attach::<dyn ScalarFunction, ClampF>(&clamp);
    ctx.attach::<dyn ScalarFunction, SinCos>(&SineAndCosine);
    for defs in [FloatUnary::DEFS, FloatBinary::DEFS, Classify::DEFS, IntUnary::DEFS, IPowI::DEFS] {
        ctx.attach_to::<dyn Fold>(defs, &FoldConstants);
    }
}

/// A result that was computed in `f64`, in the format of the operands.
fn rounded(result: f64, operands: &[Float]) -> Scalar {
    Float::from_f64(operands[0].format(), result).with_portable_nan(operands).into()
}

fn float_unary(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    let x = operands[0].as_float()?;
    Some(match op.def(ir).row()? {
        Unary::Exact(function) => function(x).into(),
        Unary::Folded(function) | Unary::FoldedFrom(_, function) | Unary::Unfolded(function) => {
            rounded(function(x.to_f64()), &[x])
        }
    })
}

fn float_binary(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    let (x, y) = (operands[0].as_float()?, operands[1].as_float()?);
    Some(match op.def(ir).row()? {
        Binary::Exact(function) => function(x, y).into(),
        Binary::Folded(function) => rounded(function(x.to_f64(), y.to_f64()), &[x, y]),
    })
}

fn classify(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(op.def(ir).row::<Class>()?.0(operands[0].as_float()?).into())
}

fn int_unary(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(op.def(ir).row::<IntFunction>()?.0(operands[0].as_int()?).into())
}

/// A negative power is a quotient rounded toward zero.
fn int_power(_: &Ir, _: Op, operands: &[Scalar]) -> Option<Scalar> {
    let (base, mut power) = (operands[0].as_int()?, operands[1].as_int()?.clone());
    if power.is_negative() && !base.abs().is_one() {
        return (!base.is_zero()).then(|| ApInt::zero(base.width()).into());
    }
    let (mut result, mut square) = (ApInt::one(base.width()), base.clone());
    while !power.is_zero() {
        if power.trailing_zeros() == 0 {
            result = result.mul(&square);
        }
        (square, power) = (square.mul(&square), power.lshr(1));
    }
    Some(result.into())
}

fn float_power(_: &Ir, _: Op, operands: &[Scalar]) -> Option<Scalar> {
    let (base, exponent) = (operands[0].as_float()?, operands[1].as_int()?);
    let magnitude = pxfm::f_pow(base.to_f64().abs(), Float::from_int(FloatFormat::F64, exponent, true).to_f64());
    // A large exponent is even once it is a float, so the sign comes from the integer.
    let is_odd = exponent.trailing_zeros() == 0;
    Some(rounded(if is_odd { magnitude.copysign(base.to_f64()) } else { magnitude }, &[base]))
}

fn fused_multiply_add(_: &Ir, _: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(operands[0].as_float()?.mul_add(operands[1].as_float()?, operands[2].as_float()?).into())
}

fn clamp(_: &Ir, _: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(operands[0].as_float()?.minimum(operands[2].as_float()?).maximum(operands[1].as_float()?).into())
}

struct SineAndCosine;

impl ScalarFunction for SineAndCosine {
    fn apply(&self, _: &Ir, _: Op, operands: &[Scalar]) -> Option<Scalars> {
        let x = operands[0].as_float()?;
        Some([pxfm::f_sin, pxfm::f_cos].iter().map(|function| rounded(function(x.to_f64()), &[x])).collect())
    }
}

struct FoldConstants;

impl Fold for FoldConstants {
    fn fold(&self, ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<FoldedResults> {
        purlin_ub::fold_poison(ir, op, constants).or_else(|| fold_elementwise(ir, op, constants, self))
    }
}

/// The op's own function, where that is folded.
impl ScalarFunction for FoldConstants {
    fn apply(&self, ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalars> {
        let native = operands[0].as_float().filter(|x| matches!(x.format(), FloatFormat::F32 | FloatFormat::F64));
        let is_folded = match (op.def(ir).row(), op.def(ir).row()) {
            (Some(Unary::Folded(_)), _) | (_, Some(Binary::Folded(_))) => native.is_some(),
            (Some(Unary::FoldedFrom(start, _)), _) => native.is_some_and(|x| !(x.to_f64() - start).is_sign_negative()),
            (Some(Unary::Unfolded(_)), _) => false,
            _ => true,
        };
        op.model::<dyn ScalarFunction>(ir).filter(|_| is_folded)?.apply(ir, op, operands)
    }
}
