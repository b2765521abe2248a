//! `--convert-complex-to-standard`: complex arithmetic as `arith` and `math` ops on the parts.

use purlin_arith::CmpFPredicate::{Oge, Ogt, Olt};
use purlin_complex::*;
use purlin_ir::pass::{PassDef, PassOptions};
use purlin_ir::{Context, Op, OpDef, OpView, Rewriter, Type};
use purlin_passes::PatternSet;

use crate::formula::{Term, replace_by_formula};

/// How [`complex_expansions`] divides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ComplexRange {
    /// Smith's method, which overflows only where the quotient does.
    #[default]
    Improved,
    /// The textbook formula, which overflows where the square of the divisor does.
    Basic,
}

purlin_ir::option_choices!(ComplexRange { "improved" => Improved, "basic" => Basic, "none" => Basic });

#[derive(PassOptions)]
struct Options {
    /// Or basic, none: divide by the textbook formula, which overflows sooner.
    #[option(default = "improved")]
    complex_range: ComplexRange,
}

pub(crate) static CONVERT_COMPLEX_TO_STANDARD: PassDef = PassDef {
    name: "convert-complex-to-standard",
    summary: "Lower complex arithmetic to arith and math ops on the parts",
    anchor: None,
    options: Options::DECLARED,
    build: |ctx, options| crate::expansion_pass(complex_expansions(ctx, options.read::<Options>()?.complex_range)),
};

/// The patterns of `--convert-complex-to-standard`. They leave only constants, `create`, `re`, `im` and `bitcast`.
pub fn complex_expansions(ctx: &Context, range: ComplexRange) -> PatternSet {
    let mut patterns = PatternSet::default();
    let defs = [Unary::DEFS, Binary::DEFS, Compare::DEFS, &[Abs::DEF, Angle::DEF, PowI::DEF]].concat();
    patterns.add_for(ctx, &defs, move |rw, op| expand(rw, op, range));
    patterns
}

#[derive(Clone, Copy)]
struct Complex<'b> {
    re: Term<'b>,
    im: Term<'b>,
}

fn expand(rw: &mut Rewriter, op: Op, range: ComplexRange) -> Option<()> {
    let (def, ty) = (op.def(rw), op.operand(rw, 0).ty(rw));
    let (part, is) = (part_type(rw, ty)?, |other: &OpDef| def == other);
    // Anything but a plain formula of the parts loses too much in a format narrower than `f32`.
    let is_plain = [Add::DEF, Sub::DEF, Mul::DEF, Neg::DEF, Conj::DEF, Equal::DEF, NotEqual::DEF].contains(&def);
    let working = if is_plain || part.bit_width(rw)? >= 32 { part } else { Type::F32 };
    replace_by_formula(rw, op, |terms| {
        let split = |at: usize| {
            let [re, im] = [Re::DEF, Im::DEF].map(|def| terms[at].op(def, &[], Some(part)).converted(working));
            Complex { re, im }
        };
        let z = split(0);
        let result = match def.name.trim_start_matches("complex.") {
            "abs" => return z.abs().converted(part),
            "angle" => return z.im.atan2(z.re).converted(part),
            "eq" | "neq" => {
                let w = split(1);
                let are_equal = z.re.equals(w.re) & z.im.equals(w.im);
                return if is(Equal::DEF) { are_equal } else { are_equal ^ 1 };
            }
            "neg" => Complex { re: -z.re, im: -z.im },
            "conj" => Complex { im: -z.im, ..z },
            "sign" => z.abs().equals(0.0).choose(z, z.map(|own| own / z.abs())),
            "exp" => z.exp(),
            "expm1" => z.exp_m1(),
            "log" => z.ln(),
            "log1p" => z.ln_1p(),
            "sqrt" => z.sqrt(),
            "rsqrt" => Complex { im: -z.im, ..z }.sqrt().map(|own| own / z.abs()),
            "sin" => Complex { re: z.re.sin() * z.im.cosh(), im: z.re.cos() * z.im.sinh() },
            "cos" => Complex { re: z.re.cos() * z.im.cosh(), im: -z.re.sin() * z.im.sinh() },
            "tan" => z.times_i().tanh().over_i(),
            "tanh" => z.tanh(),
            "add" => z.zip(split(1), |a, b| a + b),
            "sub" => z.zip(split(1), |a, b| a - b),
            "mul" => z.times(split(1)),
            "div" => z.over(split(1), range),
            "pow" => z.power(split(1)),
            "powi" => z.power(Complex {
                re: terms[1].op(purlin_arith::SIToFP::DEF, &[], Some(working)),
                im: z.re.constant(0.0),
            }),
            _ => {
                let w = split(1);
                let length = z.times(z).zip(w.times(w), |a, b| a + b).sqrt();
                w.zip(z.times_i(), |a, b| a + b).over(length, ComplexRange::Improved).ln().over_i()
            }
        };
        result.re.converted(part).op(Create::DEF, &[result.im.converted(part)], Some(ty))
    })
}

impl<'b> Term<'b> {
    fn choose(self, if_true: Complex<'b>, if_false: Complex<'b>) -> Complex<'b> {
        if_true.zip(if_false, |a, b| self.select(a, b))
    }
}

impl<'b> Complex<'b> {
    fn map(self, change: impl Fn(Term<'b>) -> Term<'b>) -> Self {
        Self { re: change(self.re), im: change(self.im) }
    }

    fn zip(self, other: Self, combine: impl Fn(Term<'b>, Term<'b>) -> Term<'b>) -> Self {
        Self { re: combine(self.re, other.re), im: combine(self.im, other.im) }
    }

    fn times_i(self) -> Self {
        Self { re: -self.im, im: self.re }
    }

    fn over_i(self) -> Self {
        Self { re: self.im, im: -self.re }
    }

    fn times(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.im * other.re + self.re * other.im }
    }

    /// Smith's method first divides through by the larger part of the divisor.
    fn over(self, divisor: Self, range: ComplexRange) -> Self {
        let scaled = if range == ComplexRange::Basic {
            divisor
        } else {
            let larger = divisor.re.abs().maximum(divisor.im.abs());
            divisor.map(|part| part.is_infinite().select(part.constant(1.0).copy_sign(part), part / larger))
        };
        let denominator = divisor.re * scaled.re + divisor.im * scaled.im;
        self.times(Self { im: -scaled.im, ..scaled }).map(|part| part / denominator)
    }

    fn abs(self) -> Term<'b> {
        let (larger, smaller) = (self.re.abs().maximum(self.im.abs()), self.re.abs().minimum(self.im.abs()));
        let ratio = smaller / larger;
        let finite = larger.equals(0.0).select(0.0, larger * (ratio * ratio + 1.0).sqrt());
        (self.re.is_infinite() | self.im.is_infinite()).select(f64::INFINITY, finite)
    }

    fn exp(self) -> Self {
        let length = self.re.exp();
        Self { re: length * self.im.cos(), im: self.im.equals(0.0).select(self.im, length * self.im.sin()) }
    }

    fn exp_m1(self) -> Self {
        let half_sine = (self.im * 0.5).sin();
        Self { re: self.re.exp_m1() * self.im.cos() - half_sine * half_sine * 2.0, ..self.exp() }
    }

    fn ln(self) -> Self {
        let (length, below_one) = (self.abs(), (self.re - 1.0) * (self.re + 1.0) + self.im * self.im);
        let is_near_one = below_one.abs().compare(Olt, 0.5);
        Self { re: is_near_one.select(below_one.ln_1p() * 0.5, length.ln()), im: self.im.atan2(self.re) }
    }

    fn ln_1p(self) -> Self {
        let (plain, below_one) =
            (Self { re: self.re + 1.0, ..self }.ln(), self.re * (self.re + 2.0) + self.im * self.im);
        Self { re: below_one.abs().compare(Olt, 0.5).select(below_one.ln_1p() * 0.5, plain.re), ..plain }
    }

    fn sqrt(self) -> Self {
        let larger = (self.re.abs() * 0.5 + self.abs() * 0.5).sqrt();
        let smaller = larger.equals(0.0).select(0.0, self.im.abs() / (larger * 2.0));
        let root = self.re.compare(Oge, 0.0).choose(Self { re: larger, im: smaller }, Self { re: smaller, im: larger });
        Self { im: root.im.copy_sign(self.im), ..root }
    }

    /// Kahan's formula, which has no cancellation. Far from the imaginary axis its terms would overflow.
    fn tanh(self) -> Self {
        let (tangent, sinh) = (self.im.tan(), self.re.sinh());
        let secant_squared = tangent * tangent + 1.0;
        let near = Self { re: secant_squared * sinh * self.re.cosh(), im: tangent }
            .map(|part| part / (secant_squared * sinh * sinh + 1.0));
        let far = Self {
            re: self.re.constant(1.0).copy_sign(self.re),
            im: (self.im * 2.0).sin() * (self.re.abs() * -2.0).exp() * 2.0,
        };
        self.re.abs().compare(Ogt, 20.0).choose(far, near)
    }

    fn power(self, exponent: Self) -> Self {
        let (zero, one) = (self.re.constant(0.0), self.re.constant(1.0));
        let vanishes = self.abs().equals(0.0) & exponent.re.compare(Ogt, 0.0);
        let general = vanishes.choose(Self { re: zero, im: zero }, exponent.times(self.ln()).exp());
        (exponent.re.equals(0.0) & exponent.im.equals(0.0)).choose(Self { re: one, im: zero }, general)
    }
}
