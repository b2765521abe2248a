//! Ops on numbers that are quicker, or have a machine form only, in terms of others.

use purlin_arith::{Constant, SIToFP};
use purlin_ir::{Attr, Op, Result, Rewriter, Type};
use purlin_lowering::ComplexRange;
use purlin_math::{Cos, FPowI, PowF, Sin, SinCos};
use purlin_passes::PatternSet;

/// The largest whole exponent of a `math.powf` that becomes multiplications, each of which adds to the error.
const SMALL_EXPONENT: f64 = 4.0;

pub(super) fn expansions(rw: &Rewriter) -> Result<PatternSet> {
    let mut patterns = purlin_lowering::complex_expansions(rw, ComplexRange::Improved);
    patterns.extend(rw, &purlin_lowering::math_expansions(rw, &["fpowi".to_owned()])?);
    patterns.add(rw, |rw, op: PowF| small_power(rw, op.op()));
    patterns.add(rw, any_power);
    patterns.add(rw, |rw, op: SinCos| {
        let angle = op.op().operand(rw, 0);
        let both = [Sin::build(rw, angle).result(rw), Cos::build(rw, angle).result(rw)];
        rw.replace_op(op.op(), &both);
        Some(())
    });
    Ok(patterns)
}

fn small_power(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (base, exponent) = (op.operand(rw, 0), op.operand(rw, 1).constant(rw)?.as_scalar(rw)?.as_float()?.to_f64());
    purlin_interfaces::require(exponent.fract() == 0.0 && (1.0..=SMALL_EXPONENT).contains(&exponent))?;
    let exponent = Constant::of(rw, Attr::int(rw, Type::I32, exponent as i64));
    let power = FPowI::build(rw, base, exponent);
    rw.replace_op_with(op, power);
    Some(())
}

/// An `f64` holds every exponent of 32 bits, and so keeps the sign of an odd power.
fn any_power(rw: &mut Rewriter, op: FPowI) -> Option<()> {
    let (base, exponent, ty) = (op.lhs(rw), op.rhs(rw), op.lhs(rw).ty(rw));
    purlin_interfaces::require(
        exponent.constant(rw).is_none() && exponent.ty(rw).bit_width(rw)? <= 32 && ty.bit_width(rw)? <= 64,
    )?;
    let base = if ty == Type::F64 { base } else { purlin_arith::ExtF::build(rw, Type::F64, base).result(rw) };
    let exponent = SIToFP::build(rw, Type::F64, exponent).result(rw);
    let power = PowF::build(rw, base, exponent).result(rw);
    let power = if ty == Type::F64 { power } else { purlin_arith::TruncF::build(rw, ty, power).result(rw) };
    rw.replace_op(op.op(), &[power]);
    Some(())
}
