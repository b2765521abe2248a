//! The op declarations. The row of an op says what it computes.

use purlin_arith::FastMath;
use purlin_ir::constraint::{BOOL_LIKE, FLOAT_LIKE, INT_LIKE, bool_like, same};
use purlin_ir::number::{ApInt, Float, Rounding};
use purlin_ir::{Ir, Op, Result, ensure, ops};

use crate::semantics::{Binary, Class, IntFunction, Unary};

ops! {
    /// A function of one float.
    family FloatUnary (operand: FLOAT_LIKE = same(result)) -> (result: FLOAT_LIKE = same(operand)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
    } {
        /// The absolute value.
        AbsF "math.absf" { row: &Unary::Exact(Float::abs); }
        /// Rounds up to a whole number.
        Ceil "math.ceil" { row: &Unary::Exact(|x| x.round_to_integral(Rounding::Upward)); }
        /// Rounds down to a whole number.
        Floor "math.floor" { row: &Unary::Exact(|x| x.round_to_integral(Rounding::Downward)); }
        /// Rounds to the nearest whole number, away from zero on a tie.
        Round "math.round" { row: &Unary::Exact(|x| x.round_to_integral(Rounding::NearestAway)); }
        /// Rounds to the nearest whole number, to the even one on a tie.
        RoundEven "math.roundeven" { row: &Unary::Exact(|x| x.round_to_integral(Rounding::NearestEven)); }
        /// Rounds toward zero to a whole number.
        Trunc "math.trunc" { row: &Unary::Exact(|x| x.round_to_integral(Rounding::TowardZero)); }
        /// The inverse cosine.
        Acos "math.acos" { row: &Unary::Folded(pxfm::f_acos); }
        /// The inverse hyperbolic cosine.
        Acosh "math.acosh" { row: &Unary::Folded(pxfm::f_acosh); }
        /// The inverse sine.
        Asin "math.asin" { row: &Unary::Folded(pxfm::f_asin); }
        /// The inverse hyperbolic sine.
        Asinh "math.asinh" { row: &Unary::Folded(pxfm::f_asinh); }
        /// The inverse tangent.
        Atan "math.atan" { row: &Unary::Folded(pxfm::f_atan); }
        /// The inverse hyperbolic tangent.
        Atanh "math.atanh" { row: &Unary::Folded(pxfm::f_atanh); }
        /// The cosine.
        Cos "math.cos" { row: &Unary::Folded(pxfm::f_cos); }
        /// The hyperbolic cosine.
        Cosh "math.cosh" { row: &Unary::Folded(pxfm::f_cosh); }
        /// The sine.
        Sin "math.sin" { row: &Unary::Folded(pxfm::f_sin); }
        /// The hyperbolic sine.
        Sinh "math.sinh" { row: &Unary::Folded(pxfm::f_sinh); }
        /// The tangent.
        Tan "math.tan" { row: &Unary::Folded(pxfm::f_tan); }
        /// The hyperbolic tangent.
        Tanh "math.tanh" { row: &Unary::Folded(pxfm::f_tanh); }
        /// The error function.
        Erf "math.erf" { row: &Unary::Folded(libm::erf); }
        /// One minus the error function.
        Erfc "math.erfc" { row: &Unary::Folded(libm::erfc); }
        /// `e` to a power.
        Exp "math.exp" { row: &Unary::Folded(pxfm::f_exp); }
        /// Two to a power.
        Exp2 "math.exp2" { row: &Unary::Folded(pxfm::f_exp2); }
        /// `exp(x) - 1`, accurate near zero.
        ExpM1 "math.expm1" { row: &Unary::Folded(pxfm::f_expm1); }
        /// The natural logarithm.
        Log "math.log" { row: &Unary::FoldedFrom(0.0, pxfm::f_log); }
        /// The logarithm to base ten.
        Log10 "math.log10" { row: &Unary::FoldedFrom(0.0, pxfm::f_log10); }
        /// `log(1 + x)`, accurate near zero.
        Log1p "math.log1p" { row: &Unary::FoldedFrom(-1.0, pxfm::f_log1p); }
        /// The logarithm to base two.
        Log2 "math.log2" { row: &Unary::FoldedFrom(0.0, pxfm::f_log2); }
        /// The square root.
        Sqrt "math.sqrt" { row: &Unary::FoldedFrom(0.0, libm::sqrt); }
        /// One over the square root.
        Rsqrt "math.rsqrt" { row: &Unary::Unfolded(|x| 1.0 / libm::sqrt(x)); }
        /// The cube root.
        Cbrt "math.cbrt" { row: &Unary::Unfolded(pxfm::f_cbrt); }
    }

    /// A function of two floats.
    family FloatBinary (lhs: FLOAT_LIKE = same(result), rhs: FLOAT_LIKE = same(result))
        -> (result: FLOAT_LIKE = same(lhs)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
    } {
        /// The angle of the point `(rhs, lhs)`.
        Atan2 "math.atan2" { row: &Binary::Folded(pxfm::f_atan2); }
        /// `lhs` to the power `rhs`.
        PowF "math.powf" { row: &Binary::Folded(pxfm::f_pow); }
        /// The magnitude of `lhs` with the sign of `rhs`.
        CopySign "math.copysign" { row: &Binary::Exact(Float::copy_sign); }
    }

    /// A question about a float.
    family Classify (operand: FLOAT_LIKE) -> (result: BOOL_LIKE = bool_like(operand)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$operand attr-dict `:` type($operand)";
    } {
        /// Whether it is neither infinite nor a NaN.
        IsFinite "math.isfinite" { row: &Class(Float::is_finite); }
        /// Whether it is infinite.
        IsInf "math.isinf" { row: &Class(Float::is_infinite); }
        /// Whether it is a NaN.
        IsNaN "math.isnan" { row: &Class(Float::is_nan); }
        /// Whether it is finite and neither zero nor subnormal.
        IsNormal "math.isnormal" { row: &Class(Float::is_normal); }
    }

    /// A function of one integer.
    family IntUnary (operand: INT_LIKE = same(result)) -> (result: INT_LIKE = same(operand)) {
        traits: PURE | ELEMENTWISE;
        format: "$operand attr-dict `:` type($result)";
    } {
        /// The absolute value.
        AbsI "math.absi" { row: &IntFunction(ApInt::abs); }
        /// The number of zeros above the highest set bit.
        CountLeadingZeros "math.ctlz" { row: &IntFunction(|x| ApInt::new(x.width(), x.leading_zeros().into())); }
        /// The number of zeros below the lowest set bit.
        CountTrailingZeros "math.cttz" { row: &IntFunction(|x| ApInt::new(x.width(), x.trailing_zeros().into())); }
        /// The number of set bits.
        CtPop "math.ctpop" { row: &IntFunction(|x| ApInt::new(x.width(), x.count_ones().into())); }
    }

    /// A signed integer to a signed power.
    op IPowI "math.ipowi" (lhs: INT_LIKE = same(result), rhs: INT_LIKE = same(result)) -> (result: INT_LIKE = same(lhs)) {
        traits: PURE | ELEMENTWISE;
        format: "$lhs `,` $rhs attr-dict `:` type($result)";
    }

    /// A float to a signed integer power.
    op FPowI "math.fpowi" (lhs: FLOAT_LIKE, rhs: INT_LIKE) -> (result: FLOAT_LIKE = same(lhs)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)";
        verify: verify_power;
    }

    /// `a * b + c`, rounded once.
    op Fma "math.fma" (a: FLOAT_LIKE = same(result), b: FLOAT_LIKE = same(result), c: FLOAT_LIKE = same(result))
        -> (result: FLOAT_LIKE = same(a)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
    }

    /// The value, or the nearer bound if it is outside them.
    op ClampF "math.clampf" (value: FLOAT_LIKE = same(result), min: FLOAT_LIKE = same(result), max: FLOAT_LIKE = same(result))
        -> (result: FLOAT_LIKE = same(value)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
    }

    /// The sine and the cosine.
    op SinCos "math.sincos" (operand: FLOAT_LIKE) -> (sin: FLOAT_LIKE = same(operand), cos: FLOAT_LIKE = same(operand)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)";
        name_values: |ir, op, name| op.results(ir).iter().zip(["sin", "cos"]).for_each(|(&result, text)| name(result, text));
    }
}

fn verify_power(ir: &Ir, op: Op) -> Result {
    let (base, power) = (FPowI(op).lhs(ir).ty(ir), FPowI(op).rhs(ir).ty(ir));
    ensure!(
        base.has_compatible_shape(ir, power),
        "needs one shape, found {} and {}",
        base.display(ir),
        power.display(ir)
    );
    Ok(())
}
