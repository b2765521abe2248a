//! The op declarations.

use purlin_arith::FastMath;
use purlin_ir::constraint::{ANY, FLOAT, I1, TypeConstraint, same};
use purlin_ir::property::Array;
use purlin_ir::{Ir, Op, Result, Type, ensure, ops};

use crate::part_type;

const ANY_COMPLEX: TypeConstraint = TypeConstraint::new("a complex type", |ctx, ty| part_type(ctx, ty).is_some());
const COMPLEX: TypeConstraint = TypeConstraint::new("a complex type of floats", |ctx, ty| {
    part_type(ctx, ty).is_some_and(|part| part.is_float(ctx))
});
const SIGNLESS: TypeConstraint = TypeConstraint::new("a signless integer", |ctx, ty| ty.is_signless_int(ctx));

ops! {
    /// A real and an imaginary part that are known.
    op Constant "complex.constant" () -> (result: ANY_COMPLEX) {
        properties: (value: Array);
        traits: CONSTANT;
        format: "$value attr-dict `:` type($result)";
        result_name: "cst";
        verify: verify_constant;
    }

    /// The number that has these parts.
    op Create "complex.create" (real: FLOAT = part_type(result), imaginary: FLOAT = part_type(result)) -> (result: COMPLEX) {
        traits: PURE;
        format: "$real `,` $imaginary attr-dict `:` type($result)";
    }

    /// A real function of a complex number.
    family ToReal (operand: COMPLEX) -> (result: FLOAT = part_type(operand)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)";
    } {
        /// The real part.
        Re "complex.re";
        /// The imaginary part.
        Im "complex.im";
        /// The distance from zero.
        Abs "complex.abs";
        /// The angle to the positive real axis, from -π to π.
        Angle "complex.angle";
    }

    /// A complex function of a complex number. One that has several values gives the principal one.
    family Unary (operand: COMPLEX) -> (result: COMPLEX = same(operand)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)";
    } {
        /// Flips the sign of both parts.
        Neg "complex.neg" { traits: INVOLUTION; }
        /// Flips the sign of the imaginary part.
        Conj "complex.conj" { traits: INVOLUTION; }
        /// `z / abs(z)`, and zero for zero.
        Sign "complex.sign";
        /// The exponential.
        Exp "complex.exp";
        /// `exp(z) - 1`.
        ExpM1 "complex.expm1";
        /// The natural logarithm.
        Log "complex.log";
        /// `log(1 + z)`.
        Log1p "complex.log1p";
        /// The square root.
        Sqrt "complex.sqrt";
        /// `1 / sqrt(z)`.
        Rsqrt "complex.rsqrt";
        /// The sine.
        Sin "complex.sin";
        /// The cosine.
        Cos "complex.cos";
        /// The tangent.
        Tan "complex.tan";
        /// The hyperbolic tangent.
        Tanh "complex.tanh";
    }

    /// An operation on two complex numbers.
    family Binary (lhs: COMPLEX = same(result), rhs: COMPLEX = same(result)) -> (result: COMPLEX = same(lhs)) {
        properties: (fastmath: FastMath = FastMath::NONE);
        traits: PURE | ELEMENTWISE;
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)";
    } {
        /// Adds.
        Add "complex.add";
        /// Subtracts.
        Sub "complex.sub";
        /// Multiplies.
        Mul "complex.mul";
        /// Divides.
        Div "complex.div";
        /// `exp(rhs * log(lhs))`.
        Pow "complex.pow";
        /// `-i * log((rhs + i * lhs) / sqrt(lhs * lhs + rhs * rhs))`.
        Atan2 "complex.atan2";
    }

    /// Raises to a signed integer power.
    op PowI "complex.powi" (lhs: COMPLEX = same(result), rhs: SIGNLESS) -> (result: COMPLEX = same(lhs)) {
        properties: (fastmath: FastMath?);
        traits: PURE | ELEMENTWISE;
        format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result) `,` type($rhs)";
    }

    /// A comparison of both parts.
    family Compare (lhs: COMPLEX, rhs: COMPLEX = same(lhs)) -> (result: I1 = _) {
        traits: PURE | ELEMENTWISE;
        format: "$lhs `,` $rhs attr-dict `:` type($lhs)";
    } {
        /// Whether both are equal. A NaN equals nothing.
        Equal "complex.eq";
        /// Whether either differs.
        NotEqual "complex.neq";
    }

    /// Reads a complex number as an integer or float of the same width, or the reverse. The real part is the low half.
    op Bitcast "complex.bitcast" (operand: ANY) -> (result: ANY) {
        traits: PURE;
        format: "$operand attr-dict `:` type($operand) `to` type($result)";
        verify: verify_bitcast;
    }
}

fn verify_constant(ir: &Ir, op: Op) -> Result {
    let (parts, ty) = (Constant(op).value(ir), op.result(ir, 0).ty(ir));
    let suits = |part: &purlin_ir::Attr| part.as_scalar(ir).is_some() && part.ty(ir) == part_type(ir, ty);
    ensure!(
        parts.len() == 2 && parts.iter().all(suits),
        "needs two numbers that are the parts of a {}",
        ty.display(ir)
    );
    Ok(())
}

fn verify_bitcast(ir: &Ir, op: Op) -> Result {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let splits = |whole: Type, complex: Type| {
        let width = part_type(ir, complex).and_then(|part| part.bit_width(ir));
        whole != Type::INDEX && width.is_some_and(|width| whole.bit_width(ir) == Some(2 * width))
    };
    ensure!(
        from == to || splits(from, to) || splits(to, from),
        "converts between a complex number and an integer or float of its width, not {} to {}",
        from.display(ir),
        to.display(ir)
    );
    Ok(())
}
