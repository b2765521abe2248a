//! `--arith-expand`: the `arith` ops that targets lack, in terms of those that they have.

use purlin_arith::CmpFPredicate::{self, Ogt, Olt};
use purlin_arith::CmpIPredicate::{Ne, Sgt, Slt, Ugt, Ult};
use purlin_arith::*;
use purlin_interfaces::require;
use purlin_ir::number::FloatFormat;
use purlin_ir::pass::{PassDef, PassOptions};
use purlin_ir::{Context, Op, OpDef, Rewriter, Type};
use purlin_passes::PatternSet;

use crate::formula::{Term, replace_by_formula};

/// The narrow float formats whose conversions [`arith_expansions`] turns into integer ops.
#[derive(Clone, Copy, Debug, Default, PassOptions)]
pub struct NarrowFloats {
    /// Also expand conversions between bf16 and f32.
    pub include_bf16: bool,
    /// Also expand conversions to and from f8E8M0FNU.
    pub include_f8e8m0: bool,
    /// Also expand conversions to and from f4E2M1FN.
    pub include_f4e2m1: bool,
}

pub(crate) static ARITH_EXPAND: PassDef = PassDef {
    name: "arith-expand",
    summary: "Expand rounding divisions, extrema and scaled conversions into simpler arith ops",
    anchor: None,
    options: NarrowFloats::DECLARED,
    build: |ctx, options| crate::expansion_pass(arith_expansions(ctx, options.read()?)),
};

type Formula = for<'b> fn(Term<'b>, Term<'b>) -> Term<'b>;

const FORMULAS: [(&OpDef, Formula); 11] = [
    (CeilDivUI::DEF, |a, b| a.equals(0).select(0, (a - 1).div_unsigned(b) + 1)),
    (CeilDivSI::DEF, |a, b| rounded_quotient(a, b, 1)),
    (FloorDivSI::DEF, |a, b| rounded_quotient(a, b, -1)),
    (MaxSI::DEF, |a, b| a.compare_ints(Sgt, b).select(a, b)),
    (MinSI::DEF, |a, b| a.compare_ints(Slt, b).select(a, b)),
    (MaxUI::DEF, |a, b| a.compare_ints(Ugt, b).select(a, b)),
    (MinUI::DEF, |a, b| a.compare_ints(Ult, b).select(a, b)),
    // Equal floats differ at most in the sign of zero, so their bits combine to the right one.
    (MaximumF::DEF, |a, b| {
        a.equals(b).select((a.bits() & b.bits()).bitcast(a.element()), (a.compare(Ogt, b) | a.is_nan()).select(a, b))
    }),
    (MinimumF::DEF, |a, b| {
        a.equals(b).select((a.bits() | b.bits()).bitcast(a.element()), (a.compare(Olt, b) | a.is_nan()).select(a, b))
    }),
    (MaxNumF::DEF, |a, b| (a.compare(Ogt, b) | b.is_nan()).select(a, b)),
    (MinNumF::DEF, |a, b| (a.compare(Olt, b) | b.is_nan()).select(a, b)),
];

/// The patterns of `--arith-expand`. Each gives exactly the result of the op that it replaces.
pub fn arith_expansions(ctx: &Context, narrow: NarrowFloats) -> PatternSet {
    let mut patterns = PatternSet::default();
    for (def, formula) in FORMULAS {
        patterns.add_for(ctx, &[def], move |rw, op| replace_by_formula(rw, op, |terms| formula(terms[0], terms[1])));
    }
    patterns.add_for(ctx, &[ScalingExtF::DEF, ScalingTruncF::DEF], expand_scaling);
    patterns.add_for(ctx, &[ExtF::DEF, TruncF::DEF], move |rw, op| expand_conversion(rw, op, narrow));
    patterns
}

/// The quotient rounds toward zero. It moves by `step` if it is inexact, and the true one lies on that side.
fn rounded_quotient<'b>(a: Term<'b>, b: Term<'b>, step: i64) -> Term<'b> {
    let (quotient, signs) = (a / b, a ^ b);
    let is_on_that_side = if step > 0 { signs.compare_ints(Sgt, -1) } else { signs.compare_ints(Slt, 0) };
    ((quotient * b).compare_ints(Ne, a) & is_on_that_side).select(quotient + step, quotient)
}

/// The `f32` that is 2 to the power of a biased exponent, given as an `i32`. All ones stand for a NaN.
fn power_of_two(exponent: Term) -> Term {
    exponent.equals(0xFF).select(0x7FC0_0000, exponent.equals(0).select(1 << 22, exponent << 23)).bitcast(Type::F32)
}

fn expand_scaling(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (to, is_extension) = (op.result(rw, 0).ty(rw).element(rw), op.is::<ScalingExtF>(rw));
    let rounding = op.attr(rw, "roundingmode");
    replace_by_formula(rw, op, |terms| {
        let (value, scale) = (terms[0], terms[1]);
        let is_exponent_only = scale.format().precision() == 1;
        let power =
            if is_exponent_only { scale } else { power_of_two((scale.converted(Type::F32).bits() >> 23) & 0xFF) };
        if is_extension {
            return value.converted(to) * power.converted(to);
        }
        let narrow = (value / power.converted(value.element())).converted(to);
        narrow
            .ask(|rw| narrow.value.defining_op(rw).map(|truncation| rw.set_attr(truncation, "roundingmode", rounding)));
        narrow
    })
}

/// The magnitudes of `f4E2M1FN`, in the order of their codes.
const FOUR_BIT_VALUES: [f64; 8] = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0];

fn expand_conversion(rw: &mut Rewriter, op: Op, narrow: NarrowFloats) -> Option<()> {
    let (from, to) = (op.operand(rw, 0).ty(rw).element(rw), op.result(rw, 0).ty(rw).element(rw));
    require(
        op.cast::<TruncF>(rw).and_then(|op| op.roundingmode(rw)).is_none_or(|mode| mode == RoundingMode::ToNearestEven),
    )?;
    let formula: fn(Term, Type) -> Term = match (from.float_format(rw)?, to.float_format(rw)?) {
        (FloatFormat::BF16, FloatFormat::F32) if narrow.include_bf16 => {
            |x, to| (x.bits().resized(32) << 16).bitcast(to)
        }
        (FloatFormat::F32, FloatFormat::BF16) if narrow.include_bf16 => |x, to| {
            let (bits, is_odd) = (x.bits(), (x.bits() >> 16) & 1);
            x.is_nan().select(0x7FC0, ((bits + is_odd + 0x7FFF) >> 16).resized(16)).bitcast(to)
        },
        (FloatFormat::F8E8M0FNU, _) if narrow.include_f8e8m0 => {
            |x, to| power_of_two(x.bits().resized(32)).converted(to)
        }
        (_, FloatFormat::F8E8M0FNU) if narrow.include_f8e8m0 && from.bit_width(rw)? <= 64 => nearest_power_of_two,
        (FloatFormat::F4E2M1FN, _) if narrow.include_f4e2m1 && to.bit_width(rw)? >= 16 => from_four_bits,
        (_, FloatFormat::F4E2M1FN) if narrow.include_f4e2m1 && from.bit_width(rw)? >= 16 => to_four_bits,
        _ => return None,
    };
    replace_by_formula(rw, op, |terms| formula(terms[0], to))
}

/// Adding half of the fraction's range carries into the exponent from one and a half on.
fn nearest_power_of_two(x: Term, to: Type) -> Term {
    let bits = x.converted(Type::F64).bits() & i64::MAX;
    let exponent = ((bits + (1 << 51)) >> 52) - (1023 - 127);
    let clamped = exponent.compare_ints(Sgt, 0xFF).select(0xFF, exponent.compare_ints(Slt, 0).select(0, exponent));
    // The format has no sign, and so no negative number.
    x.compare(Olt, 0.0).select(0xFF, clamped).resized(8).bitcast(to)
}

fn from_four_bits(x: Term, to: Type) -> Term {
    let (bits, code) = (x.bits(), x.bits() & 7);
    let mut magnitude = code.op(UIToFP::DEF, &[], Some(to)) * 0.5;
    for (own, &value) in (0..).zip(&FOUR_BIT_VALUES).skip(5) {
        magnitude = code.equals(own as i64).select(value, magnitude);
    }
    bits.compare_ints(Slt, 0).select(-magnitude, magnitude)
}

/// The code counts the midpoints that the magnitude has passed. A tie goes to the even code.
fn to_four_bits(x: Term, to: Type) -> Term {
    let (bits, sign_shift) = (x.bits(), i64::from(x.width() - 4));
    let (mut code, magnitude) = ((bits >> sign_shift).resized(4) & 8, x.compare(Olt, 0.0).select(-x, x));
    for (lower, pair) in FOUR_BIT_VALUES.windows(2).enumerate() {
        code = code
            + magnitude
                .compare(
                    if lower % 2 == 0 { CmpFPredicate::Ugt } else { CmpFPredicate::Uge },
                    (pair[0] + pair[1]) / 2.0,
                )
                .resized(4);
    }
    code.bitcast(to)
}
