//! What each op computes on one element.

use purlin_interfaces::{ScalarFunction, Scalars};
use purlin_ir::number::{ApInt, Float, IntOperation, Rounding, Scalar};
use purlin_ir::{Context, Ir, Op, OpDef, OpView};

use crate::conversion::Conversion;
use crate::*;

/// The row of a [`FloatBinary`] op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum FloatOperation {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Minimum,
    Maximum,
    MinNum,
    MaxNum,
}

impl FloatOperation {
    fn apply(self, a: Float, b: Float) -> Float {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a.fmod(b),
            Self::Minimum => a.minimum(b),
            Self::Maximum => a.maximum(b),
            Self::MinNum => a.min_num(b),
            Self::MaxNum => a.max_num(b),
        }
    }
}

/// The ops whose row is an `R`.
pub(crate) fn ops_with_row<R: 'static>() -> Vec<&'static OpDef> {
    OPS.iter().copied().filter(|def| def.row::<R>().is_some()).collect()
}

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach_to::<dyn ScalarFunction>(&ops_with_row::<IntOperation>(), &int_binary);
    ctx.attach_to::<dyn ScalarFunction>(&ops_with_row::<Conversion>(), &convert);
    ctx.attach::<dyn ScalarFunction, FloatBinary>(&float_binary);
    ctx.attach_to::<dyn ScalarFunction>(&[ScalingExtF::DEF, ScalingTruncF::DEF], &crate::scaling::apply);
    ctx.attach::<dyn ScalarFunction, NegF>(&negate);
    ctx.attach::<dyn ScalarFunction, CmpI>(&compare_ints);
    ctx.attach::<dyn ScalarFunction, CmpF>(&compare_floats);
    ctx.attach::<dyn ScalarFunction, Select>(&select);
    ctx.attach::<dyn ScalarFunction, AddUIExtended>(&Extended);
    ctx.attach_to::<dyn ScalarFunction>(MulExtended::DEFS, &Extended);
}

fn int_binary(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(op.def(ir).row::<IntOperation>()?.apply(operands[0].as_int()?, operands[1].as_int()?)?.into())
}

fn float_binary(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(op.def(ir).row::<FloatOperation>()?.apply(operands[0].as_float()?, operands[1].as_float()?).into())
}

fn negate(_: &Ir, _: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some((-operands[0].as_float()?).into())
}

pub(crate) fn convert(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    let mode = op.cast::<TruncF>(ir).and_then(|truncation| truncation.roundingmode(ir));
    let to = op.result(ir, 0).ty(ir).element(ir);
    Conversion::of(ir, op)?.apply(ir, &operands[0], to, mode.map_or(Rounding::NearestEven, Rounding::from))
}

fn compare_ints(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(CmpI(op).predicate(ir).comparison().holds(operands[0].as_int()?, operands[1].as_int()?).into())
}

fn compare_floats(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(CmpF(op).predicate(ir).holds(operands[0].as_float()?.compare(operands[1].as_float()?)).into())
}

fn select(_: &Ir, _: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(operands[if operands[0].as_int()?.is_zero() { 2 } else { 1 }].clone())
}

/// The ops that also give what does not fit in their first result.
struct Extended;

impl ScalarFunction for Extended {
    fn apply(&self, ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalars> {
        let (a, b) = (operands[0].as_int()?, operands[1].as_int()?);
        let results = if op.is::<AddUIExtended>(ir) {
            [a.add(b), ApInt::from_bool(a.checked_uadd(b).is_none())]
        } else {
            [a.mul(b), if op.is::<MulSIExtended>(ir) { a.smul_high(b) } else { a.umul_high(b) }]
        };
        Some(results.into_iter().map(Scalar::Int).collect())
    }
}
