//! `--math-expand-ops`: `math` ops in terms of `exp`, `log`, `sqrt`, `floor` and a few of their kin.
//!
//! The formulas avoid cancellation and early overflow, and keep the signs of zeros.

use std::f64::consts::LN_2;

use purlin_arith::CmpFPredicate::{Oge, Ogt, Olt, One};
use purlin_arith::FastMath;
use purlin_ir::pass::{PassDef, PassOptions};
use purlin_ir::{Context, OpDef, Result, Rewriter, Type, ensure};
use purlin_math::*;
use purlin_passes::PatternSet;

use crate::formula::{Formula, Term, replace_by_formula};

#[derive(PassOptions)]
struct Options {
    /// The ops to expand, without their dialect; all if none is named.
    ops: Vec<String>,
}

pub(crate) static MATH_EXPAND_OPS: PassDef = PassDef {
    name: "math-expand-ops",
    summary: "Expand math ops into simpler math and arith ops",
    anchor: None,
    options: Options::DECLARED,
    build: |ctx, options| crate::expansion_pass(math_expansions(ctx, &options.read::<Options>()?.ops)?),
};

const FORMULAS: [(&OpDef, Formula); 15] = [
    (Sinh::DEF, |x| sinh(x[0])),
    (Cosh::DEF, |x| cosh(x[0])),
    (Tan::DEF, |x| x[0].sin() / x[0].cos()),
    (Tanh::DEF, |x| tanh(x[0])),
    (Asinh::DEF, |x| asinh(x[0])),
    (Acosh::DEF, |x| acosh(x[0])),
    (Atanh::DEF, |x| atanh(x[0])),
    (Ceil::DEF, |x| -(-x[0]).floor()),
    (Round::DEF, |x| round(x[0], false)),
    (RoundEven::DEF, |x| round(x[0], true)),
    (Exp2::DEF, |x| (x[0] * LN_2).exp()),
    (PowF::DEF, |x| power(x[0], x[1])),
    (Rsqrt::DEF, |x| x[0].constant(1.0) / x[0].sqrt()),
    (ClampF::DEF, |x| x[0].minimum(x[2]).maximum(x[1])),
    (CountLeadingZeros::DEF, |x| leading_zeros(x[0])),
];

/// The patterns of `--math-expand-ops`, for the ops of these names or for all.
///
/// A `math.fma` then rounds twice, so it is expanded only if it is named or has the flag `contract`.
pub fn math_expansions(ctx: &Context, names: &[String]) -> Result<PatternSet> {
    let is_named =
        |def: &OpDef| names.iter().any(|name| def.name.strip_prefix("math.") == Some(name.trim_start_matches("math.")));
    let known = FORMULAS.iter().map(|(def, _)| *def).chain([Fma::DEF, FPowI::DEF]);
    ensure!(known.filter(|def| is_named(def)).count() == names.len(), "cannot expand each of {names:?} once");
    let mut patterns = PatternSet::default();
    for (def, formula) in FORMULAS.into_iter().filter(|(def, _)| names.is_empty() || is_named(def)) {
        patterns.add_for(ctx, &[def], move |rw, op| replace_by_formula(rw, op, |x| rounding_once(x, formula)));
    }
    if names.is_empty() || is_named(FPowI::DEF) {
        patterns.add(ctx, constant_power);
    }
    let (is_asked, is_allowed) = (is_named(Fma::DEF), names.is_empty());
    patterns.add(ctx, move |rw, op: Fma| {
        purlin_interfaces::require(is_asked || is_allowed && op.fastmath(rw).contains(FastMath::CONTRACT))?;
        replace_by_formula(rw, op.0, |x| x[0] * x[1] + x[2])
    });
    Ok(patterns)
}

/// A float narrower than `f32` would lose several of its few bits in a formula's steps, so those are taken in `f32`.
fn rounding_once<'b>(x: &[Term<'b>], formula: impl FnOnce(&[Term<'b>]) -> Term<'b>) -> Term<'b> {
    let element = x[0].element();
    if x[0].width() >= 32 || !x[0].ask(|rw| element.is_float(rw)) {
        return formula(x);
    }
    let widened: Vec<Term> = x.iter().map(|term| term.converted(Type::F32)).collect();
    formula(&widened).converted(element)
}

/// `exp(|x|) / 2`, which is finite a little further than `exp(|x|)` is.
fn half_exp(x: Term) -> Term {
    let root = (x.abs() * 0.5).exp();
    root * 0.5 * root
}

fn sinh(x: Term) -> Term {
    let t = x.abs().exp_m1();
    t.is_infinite().select(half_exp(x), (t + t / (t + 1.0)) * 0.5).copy_sign(x)
}

fn cosh(x: Term) -> Term {
    let half = half_exp(x);
    half + x.constant(0.25) / half
}

fn tanh(x: Term) -> Term {
    let t = (x.abs() * -2.0).exp_m1();
    (t / (t + 2.0)).copy_sign(x)
}

fn asinh(x: Term) -> Term {
    let (magnitude, square) = (x.abs(), x * x);
    square
        .is_infinite()
        .select(magnitude.ln() + LN_2, (magnitude + square / ((square + 1.0).sqrt() + 1.0)).ln_1p())
        .copy_sign(x)
}

fn acosh(x: Term) -> Term {
    let t = x - 1.0;
    (x * x).is_infinite().select(x.ln() + LN_2, (t + t.sqrt() * (x + 1.0).sqrt()).ln_1p())
}

fn atanh(x: Term) -> Term {
    let magnitude = x.abs();
    ((magnitude * 2.0 / (x.constant(1.0) - magnitude)).ln_1p() * 0.5).copy_sign(x)
}

fn is_odd(whole: Term) -> Term {
    ((whole * 0.5).floor() * 2.0).compare(One, whole)
}

fn round(x: Term, ties_to_even: bool) -> Term {
    let (magnitude, whole) = (x.abs(), x.abs().floor());
    let fraction = magnitude - whole;
    let rounds_up = if ties_to_even {
        fraction.compare(Ogt, 0.5) | fraction.equals(0.5) & is_odd(whole)
    } else {
        fraction.compare(Oge, 0.5)
    };
    rounds_up.select(whole + 1.0, whole).copy_sign(x)
}

/// The most that a constant exponent is multiplied out to. Each product adds a rounding.
const LARGEST_MULTIPLIED_POWER: u64 = 8;

fn power<'b>(base: Term<'b>, exponent: Term<'b>) -> Term<'b> {
    let known =
        exponent.ask(|rw| exponent.value.constant(rw)?.as_scalar_or_splat(rw)?.as_float()).map(|known| known.to_f64());
    if let Some(whole) = known.filter(|known| known.fract() == 0.0 && known.abs() <= LARGEST_MULTIPLIED_POWER as f64) {
        return whole_power(base, whole as i64);
    }
    let magnitude = (base.abs().ln() * exponent).exp();
    let is_whole = exponent.floor().equals(exponent);
    let signed = (is_whole & is_odd(exponent)).select(magnitude.copy_sign(base), magnitude);
    let is_undefined = base.compare(Olt, 0.0) & base.compare(Ogt, f64::NEG_INFINITY) & (is_whole ^ 1);
    let is_one = exponent.equals(0.0) | base.equals(1.0) | base.equals(-1.0) & exponent.is_infinite();
    is_one.select(1.0, is_undefined.select(f64::NAN, signed))
}

fn whole_power(base: Term, exponent: i64) -> Term {
    let (mut product, mut square, mut rest) = (None, base, exponent.unsigned_abs());
    while rest > 0 {
        if rest % 2 == 1 {
            product = Some(product.map_or(square, |product| product * square));
        }
        rest /= 2;
        square = if rest > 0 { square * square } else { square };
    }
    let product = product.unwrap_or_else(|| base.constant(1.0));
    if exponent < 0 { base.constant(1.0) / product } else { product }
}

fn constant_power(rw: &mut Rewriter, op: FPowI) -> Option<()> {
    let exponent = op.rhs(rw).constant(rw)?.as_scalar_or_splat(rw)?.as_int()?.to_i64()?;
    replace_by_formula(rw, op.0, |x| rounding_once(&x[..1], |x| whole_power(x[0], exponent)))
}

/// A binary search for the highest bit that is set.
fn leading_zeros(x: Term) -> Term {
    let width = i64::from(x.width());
    let (mut rest, mut count) = (x, x.constant(width));
    for shift in (0..(width as u64).next_power_of_two().trailing_zeros()).rev().map(|bit| 1i64 << bit) {
        let (high, is_low) = (rest >> shift, (rest >> shift).equals(0));
        (rest, count) = (is_low.select(rest, high), is_low.select(count, count - shift));
    }
    count - rest
}
