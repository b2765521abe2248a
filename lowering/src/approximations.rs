//! `exp`, `log`, `tanh` and `erf` of vectors of `f32`, as plain arithmetic.
//!
//! Each is within a few units in the last place, and right for zeros, infinities and NaNs. The coefficients minimise the
//! largest relative error on the stated range, by reweighted least squares, and are listed from the constant term up.

use std::f64::consts::{LN_2, LOG2_E};

use purlin_arith::CmpFPredicate::{Oeq, Oge, Ogt, Olt, Ult};
use purlin_arith::{SIToFP, ShRSI};
use purlin_interfaces::require;
use purlin_ir::{Context, OpDef, Type};
use purlin_math::{Erf, Exp, Fma, Log, Tanh};
use purlin_passes::PatternSet;

use crate::formula::{Formula, Term, replace_by_formula};

/// `(exp(r) - 1 - r) / r²` for `|r| ≤ ln(2) / 2`.
const EXP: [f64; 5] = [4.999999344e-1, 1.666652047e-1, 4.166838989e-2, 8.368735971e-3, 1.381455939e-3];

/// An odd function that levels off at ±1: `x` times a quotient of polynomials in `x²`, up to where it rounds to that.
struct Sigmoid {
    end: f64,
    numerator: &'static [f64],
    denominator: &'static [f64],
}

const TANH: Sigmoid = Sigmoid {
    end: 9.0,
    numerator: &[9.999999795e-1, 1.338102697e-1, 3.495589675e-3, 2.060910620e-5, 1.335469134e-8],
    denominator: &[1.0, 4.671434257e-1, 2.587698818e-2, 3.285637283e-4, 7.776571215e-7],
};

const ERF: Sigmoid = Sigmoid {
    end: 3.92,
    numerator: &[1.128379146, 1.904069618e-1, 5.274879325e-2, 3.765639430e-3, 2.848834405e-4, 2.050086210e-6],
    denominator: &[1.0, 5.020765171e-1, 1.141093206e-1, 1.496926146e-2, 1.162541350e-3, 3.809174137e-5],
};

/// Patterns that expand the four functions where they work on vectors of `f32`.
pub fn vector_math_approximations(ctx: &Context) -> PatternSet {
    let formulas: [(&OpDef, Formula); 4] = [
        (Exp::DEF, |x| exp(x[0])),
        (Log::DEF, |x| log(x[0])),
        (Tanh::DEF, |x| TANH.at(x[0])),
        (Erf::DEF, |x| ERF.at(x[0])),
    ];
    let mut patterns = PatternSet::default();
    for (def, formula) in formulas {
        patterns.add_for(ctx, &[def], move |rw, op| {
            let ty = op.result(rw, 0).ty(rw);
            require(ty.is_vector(rw) && ty.element(rw) == Type::F32)?;
            replace_by_formula(rw, op, formula)
        });
    }
    patterns
}

fn fma<'b>(a: Term<'b>, b: Term<'b>, c: Term<'b>) -> Term<'b> {
    a.op(Fma::DEF, &[b, c], None)
}

fn polynomial<'b>(x: Term<'b>, coefficients: &[f64]) -> Term<'b> {
    let terms = coefficients.iter().rev().map(|&coefficient| x.constant(coefficient));
    terms.reduce(|higher, coefficient| fma(higher, x, coefficient)).expect("there is a coefficient")
}

/// A NaN stays. Processors have one instruction for each of these two selects.
fn clamped(x: Term, least: f64, most: f64) -> Term {
    let (least, most) = (x.constant(least), x.constant(most));
    let raised = x.compare(Olt, least).select(least, x);
    most.compare(Olt, raised).select(most, raised)
}

/// `2ⁿ exp(r)`, where `n` is the integer nearest to `x / ln 2`.
fn exp(x: Term) -> Term {
    // Beside this number the last bit of an `f32` is worth one, so a sum with it is rounded to an integer.
    const ROUNDER: f64 = (3 << 22) as f64;
    let (is_zero, x) = (x.compare(Olt, -104.0), clamped(x, -104.0, 89.0));
    let shifted = fma(x, x.constant(LOG2_E), x.constant(ROUNDER));
    let (n, leading) = (shifted - ROUNDER, f64::from(LN_2 as f32));
    let r = fma(n, x.constant(leading - LN_2), fma(n, x.constant(-leading), x));
    let near_one = fma(fma(polynomial(r, &EXP), r, x.constant(1.0)), r, x.constant(1.0));
    // The power comes in two halves, each of which is a normal number.
    let exponent = shifted.bits() << 22;
    let half = exponent & -(1 << 23);
    let rest = (exponent + exponent) - half + (127 << 23);
    // A product that underflows is slow, and a masked softmax has many. One with zero is not.
    near_one * (half + (127 << 23)).bitcast(Type::F32) * is_zero.select(0.0, rest.bitcast(Type::F32))
}

/// `e ln 2 + 2 atanh(s)`, where `x = 2ᵉ m`, `m` is within a factor of `√2` of one, and `s = (m - 1) / (m + 1)`.
fn log(x: Term) -> Term {
    const SUBNORMAL_SHIFT: i64 = 24;
    let is_tiny = x.compare(Olt, f64::from(f32::MIN_POSITIVE));
    let bits = is_tiny.select(x * (1 << SUBNORMAL_SHIFT) as f64, x).bits();
    let above_least = bits - i64::from(std::f32::consts::FRAC_1_SQRT_2.to_bits());
    let e = above_least.op(ShRSI::DEF, &[bits.constant(23)], None);
    let m = (bits - (e << 23)).bitcast(Type::F32);
    let e = is_tiny.select(e - SUBNORMAL_SHIFT, e).op(SIToFP::DEF, &[], Some(Type::F32));
    let s = (m - 1.0) / (m + 1.0);
    let finite = fma(e, x.constant(LN_2), s * polynomial(s * s, &[2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0]));
    let positive = x.compare(Oeq, f64::INFINITY).select(x, finite);
    x.compare(Ogt, 0.0).select(positive, x.compare(Ult, 0.0).select(f64::NAN, x.constant(f64::NEG_INFINITY)))
}

impl Sigmoid {
    fn at<'b>(&self, x: Term<'b>) -> Term<'b> {
        let square = x * x;
        let inner = x * polynomial(square, self.numerator) / polynomial(square, self.denominator);
        clamped(x.abs().compare(Oge, self.end).select(x, inner), -1.0, 1.0)
    }
}
