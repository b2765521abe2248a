//! Complex constants, and the operations on them that have one right result.

use purlin_ir::number::Float;
use purlin_ir::text::Token;
use purlin_ir::{Attr, Context, Ir, Op, ParametricDef, Type, TypeData};

use crate::{Add, Conj, Mul, Neg, Sub};

/// The type of each part of a complex type.
pub fn part_type(ctx: &Context, ty: Type) -> Option<Type> {
    if let TypeData::Complex(part) = ty.data(ctx) { Some(*part) } else { None }
}

/// The real and the imaginary part of `[1.0, 2.0]` or of a `#complex.number`.
pub fn constant_parts(ctx: &Context, constant: Attr) -> Option<[Float; 2]> {
    let &[real, imaginary] = constant.as_array(ctx).or(constant.params(ctx, &NUMBER))? else { return None };
    Some([real.as_float(ctx)?, imaginary.as_float(ctx)?])
}

/// The result of a negation, a conjugation, a sum, a difference or a product, which are plain formulas of the parts.
pub fn exact_result(ir: &Ir, op: Op, operands: &[[Float; 2]]) -> Option<[Float; 2]> {
    match *operands {
        [[a, b]] if op.is::<Neg>(ir) => Some([-a, -b]),
        [[a, b]] if op.is::<Conj>(ir) => Some([a, -b]),
        [[a, b], [c, d]] if op.is::<Add>(ir) => Some([a + c, b + d]),
        [[a, b], [c, d]] if op.is::<Sub>(ir) => Some([a - c, b - d]),
        [[a, b], [c, d]] if op.is::<Mul>(ir) => Some([a * c - b * d, b * c + a * d]),
        _ => None,
    }
}

/// `#complex.number<:f64 1.0, 0.5> : complex<f64>`.
pub(crate) static NUMBER: ParametricDef = ParametricDef {
    name: "complex.number",
    parse: |p| {
        p.expect(Token::Less)?;
        let part = p.colon_type()?;
        if !part.is_float(p.ctx) {
            return Err(p.error(format!("expected parts of a float type, found {}", part.display(p.ctx))));
        }
        let real = p.scalar(part)?;
        p.expect(Token::Comma)?;
        let imaginary = p.scalar(part)?;
        p.expect(Token::Greater)?;
        if p.eat(Token::Colon) && part_type(p.ctx, p.ty()?) != Some(part) {
            return Err(p.error(format!("expected this number to have the type complex<{}>", part.display(p.ctx))));
        }
        Ok([real, imaginary].into_iter().map(|value| Attr::scalar(p.ctx, part, value)).collect())
    },
    print: |p, parts| {
        let ctx = p.ctx;
        let ([real, imaginary], ty) = ([0, 1].map(|at| parts[at].as_float(ctx)), parts[0].ty(ctx));
        if let (Some(real), Some(imaginary), Some(ty)) = (real, imaginary, ty) {
            write!(p, "<:{0} {real}, {imaginary}> : complex<{0}>", ty.display(ctx));
        }
    },
};
