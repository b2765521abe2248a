//! The ops of the scalar dialects that are not scalar functions, constants, branches or calls.

use purlin_ir::builtin::UnrealizedConversionCast;
use purlin_ir::{Context, Op};

use super::models;
#[cfg(any(feature = "arith", feature = "ub"))]
use super::shared::one;
use crate::{Data, Machine, Run};

pub fn register(ctx: &mut Context) {
    models!(ctx, UnrealizedConversionCast => conversion);
    #[cfg(feature = "arith")]
    {
        purlin_arith::register(ctx);
        models!(ctx, purlin_arith::Select => select);
    }
    #[cfg(feature = "cf")]
    {
        purlin_cf::register(ctx);
        models!(ctx, purlin_cf::Assert => assert);
    }
    #[cfg(feature = "func")]
    purlin_func::register(ctx);
    #[cfg(feature = "ub")]
    {
        purlin_ub::register(ctx);
        models!(ctx, purlin_ub::Poison => poison, purlin_ub::Unreachable => unreachable);
    }
}

fn conversion(m: &mut Machine, op: Op) -> Run<Data> {
    match op.result_types(m.ir) == op.operand_types(m.ir) {
        true => Ok(m.take_operands(op)),
        false => Err(m.unsupported("converts between types in a way that is not known")),
    }
}

#[cfg(feature = "arith")]
fn select(m: &mut Machine, op: Op) -> Run<Data> {
    let choose = |m: &Machine, operands: &[&crate::Datum]| match operands[0] {
        crate::Datum::Undefined(_) => one(operands[0].clone()),
        condition => one(operands[if m.int_of(condition)?.is_zero() { 2 } else { 1 }].clone()),
    };
    let operands = [0, 1, 2].map(|position| m.get(op.operand(m.ir, position)));
    if matches!(operands[0], crate::Datum::Array(_)) { m.elementwise(op, choose) } else { choose(m, &operands) }
}

#[cfg(feature = "cf")]
fn assert(m: &mut Machine, op: Op) -> Run<Data> {
    m.require(m.holds(op.operand(m.ir, 0))?, format_args!("fails: {}", purlin_cf::Assert(op).msg(m.ir)))
        .map(|()| Data::new())
}

#[cfg(feature = "ub")]
fn poison(m: &mut Machine, op: Op) -> Run<Data> {
    let ty = op.result(m.ir, 0).ty(m.ir);
    if ty.has_static_shape(m.ir) && !ty.is_memref(m.ir) {
        one(m.filled(ty.shape(m.ir), m.poison())?)
    } else {
        one(m.poison())
    }
}

#[cfg(feature = "ub")]
fn unreachable(m: &mut Machine, _: Op) -> Run<Data> {
    Err(m.undefined("is reached"))
}
