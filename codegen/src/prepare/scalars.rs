//! Ops on numbers that are quicker, or have a machine form only, in terms of others.

use purlin_arith::{AndI, CmpI, CmpIPredicate, Constant, DivSI, MulI, SIToFP, Select, ShRUI};
use purlin_ir::{Attr, Op, Result, Rewriter, Type, Value, Values};
use purlin_lowering::ComplexRange;
use purlin_math::{Cos, FPowI, IPowI, PowF, Sin, SinCos};
use purlin_passes::PatternSet;

/// The largest whole exponent of a `math.powf` that becomes multiplications, each of which adds to the error.
const SMALL_EXPONENT: f64 = 4.0;

pub(super) fn expansions(rw: &Rewriter) -> Result<PatternSet> {
    let mut patterns = purlin_lowering::complex_expansions(rw, ComplexRange::Improved);
    patterns.extend(rw, &purlin_lowering::math_expansions(rw, &["fpowi".to_owned()])?);
    patterns.add(rw, |rw, op: PowF| small_power(rw, op.op()));
    patterns.add(rw, any_power);
    patterns.add(rw, integer_power);
    patterns.add(rw, |rw, op: purlin_index::SizeOf| {
        let bits = Constant::index(rw, 64);
        rw.replace_op(op.op(), &[bits]);
        Some(())
    });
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

/// By squaring. A negative power is that of `1 / base`, which is 0 unless the base is 1 or -1, and fails for 0.
fn integer_power(rw: &mut Rewriter, op: IPowI) -> Option<()> {
    let (base, exponent) = (op.op().operand(rw, 0), op.op().operand(rw, 1));
    let ty = Some(base.ty(rw)).filter(|ty| ty.bit_width(rw).is_some_and(|width| width > 1))?;
    // A structured op's body is copied op by op, so it can hold no loop.
    purlin_interfaces::require(!op.op().parent_op(rw)?.is::<purlin_linalg::Structured>(rw))?;
    let [zero, one] = [0, 1].map(|number| Constant::of(rw, Attr::int(rw, ty, number)));
    let compare = |rw: &mut Rewriter, value: Value, predicate| CmpI::build(rw, value, zero, predicate).result(rw);
    let is_negative = compare(rw, exponent, CmpIPredicate::Slt);
    // Zero to a negative power is poison, which must not stop the program.
    let is_invertible = compare(rw, base, CmpIPredicate::Ne);
    let divisor = Select::build(rw, is_invertible, base, one).result(rw);
    let inverse = DivSI::build(rw, one, divisor).result(rw);
    let base = Select::build(rw, is_negative, inverse, base).result(rw);
    let squaring = purlin_scf::While::create(
        rw,
        &[one, base, exponent],
        |rw, state| (compare(rw, state[2], CmpIPredicate::Ne), state.into()),
        |rw, state| {
            let bit = AndI::build(rw, state[2], one).result(rw);
            let is_odd = compare(rw, bit, CmpIPredicate::Ne);
            let factor = Select::build(rw, is_odd, state[1], one).result(rw);
            let [power, square] = [[state[0], factor], [state[1]; 2]].map(|[a, b]| MulI::build(rw, a, b).result(rw));
            Values::from_slice(&[power, square, ShRUI::build(rw, state[2], one).result(rw)])
        },
    );
    rw.replace_op(op.op(), &[squaring.0.result(rw, 0)]);
    Some(())
}
