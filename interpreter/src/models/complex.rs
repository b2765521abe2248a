//! Complex numbers. Functions that are no plain formula of the parts are computed in `f64`, and rounded once.

use num_complex::Complex64;
use purlin_complex::*;
use purlin_ir::number::{Float, Scalar};
use purlin_ir::{Context, Op};

use super::models;
use super::shared::one;
use crate::{Array, Data, Datum, Machine, Run};

pub fn register(ctx: &mut Context) {
    purlin_complex::register(ctx);
    models!(ctx, Constant => constant, Create => create, Re | Im => part, Bitcast => bitcast);
    models!(ctx, Abs | Angle | Unary | Binary | PowI | Compare => compute);
}

fn pair(parts: impl IntoIterator<Item = Datum>) -> Datum {
    Array { shape: [2][..].into(), elements: parts.into_iter().collect() }.into()
}

fn constant(m: &mut Machine, op: Op) -> Run<Data> {
    one(pair(Constant(op).value(m.ir).iter().filter_map(|part| part.as_scalar(m.ir)).map(Datum::from)))
}

fn create(m: &mut Machine, op: Op) -> Run<Data> {
    one(pair(m.take_operands(op)))
}

fn part(m: &mut Machine, op: Op) -> Run<Data> {
    one(match m.get(op.operand(m.ir, 0)) {
        Datum::Array(parts) => parts.elements[usize::from(op.is::<Im>(m.ir))].clone(),
        undefined => undefined.clone(),
    })
}

/// The numbers in a datum: two for a complex number. If one is undefined, that is the error.
fn numbers(datum: &Datum) -> Result<Vec<Scalar>, Datum> {
    let parts = if let Datum::Array(parts) = datum { &parts.elements[..] } else { std::slice::from_ref(datum) };
    parts.iter().map(|part| part.as_scalar().cloned().ok_or_else(|| part.clone())).collect()
}

fn bitcast(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, mut bytes) = (m.ir, Vec::new());
    match numbers(m.get(op.operand(ir, 0))) {
        Ok(parts) => parts.iter().for_each(|part| part.write_le_bytes(&mut bytes)),
        Err(undefined) => return one(undefined),
    }
    let (ty, count) = op.result(ir, 0).ty(ir).number_parts(ir);
    let width =
        ty.bit_width(ir).filter(|width| *width > 0 && *width as usize * count == 8 * bytes.len() && width % 8 == 0);
    let width = width.ok_or_else(|| m.unsupported("has parts that are not whole bytes"))?;
    let mut parts = bytes.chunks(width as usize / 8).map(|bytes| match ty.float_format(ir) {
        Some(format) => Scalar::Float(Float::from_le_bytes(format, bytes)).into(),
        None => Scalar::Int(purlin_ir::number::ApInt::from_le_bytes(width, bytes)).into(),
    });
    if count == 2 { one(pair(parts)) } else { Ok(parts.by_ref().collect()) }
}

fn compute(m: &mut Machine, op: Op) -> Run<Data> {
    let ir = m.ir;
    let operands = match op.operands(ir).iter().map(|&operand| numbers(m.get(operand))).collect::<Result<Vec<_>, _>>() {
        Ok(operands) => operands,
        Err(undefined) => return one(undefined),
    };
    let floats = |parts: &Vec<Scalar>| Some([parts[0].as_float()?, parts.get(1)?.as_float()?]);
    let parts: Vec<[Float; 2]> = operands.iter().filter_map(floats).collect();
    let real = |part: Float| Datum::from(Scalar::Float(part));
    if op.is::<Compare>(ir) {
        let are_equal = (0..2).all(|part| parts[0][part].compare(parts[1][part]).is_some_and(|order| order.is_eq()));
        return one(Datum::bool(are_equal == op.is::<Equal>(ir)));
    }
    if let Some(exact) = exact_result(ir, op, &parts) {
        return one(pair(exact.map(real)));
    }
    let [z, w] = [0, parts.len() - 1].map(|at| Complex64::new(parts[at][0].to_f64(), parts[at][1].to_f64()));
    let rounded = |value: f64| real(Float::from_f64(parts[0][0].format(), value));
    let result = match op.name(ir).trim_start_matches("complex.") {
        "abs" => return one(rounded(z.norm())),
        "angle" => return one(rounded(z.arg())),
        "sign" if z.norm() == 0.0 => z,
        "sign" => z / z.norm(),
        "exp" => z.exp(),
        "expm1" => Complex64::new(z.re.exp_m1() * z.im.cos() - 2.0 * (z.im / 2.0).sin().powi(2), z.exp().im),
        "log" => z.ln(),
        "log1p" if z.norm() < 0.5 => Complex64::new((2.0 * z.re + z.norm_sqr()).ln_1p() / 2.0, (z + 1.0).arg()),
        "log1p" => (z + 1.0).ln(),
        "sqrt" => z.sqrt(),
        "rsqrt" => z.sqrt().finv(),
        "sin" => z.sin(),
        "cos" => z.cos(),
        "tan" => -Complex64::I * tanh(Complex64::I * z),
        "tanh" => tanh(z),
        "div" => z.fdiv(w),
        "pow" => power(z, w),
        "powi" => power(z, (m.int(PowI(op).rhs(ir))? as f64).into()),
        _ => -Complex64::I * (w + Complex64::I * z).fdiv((z * z + w * w).sqrt()).ln(),
    };
    one(pair([result.re, result.im].map(rounded)))
}

/// Far from the imaginary axis, the library's formula divides one infinity by another.
fn tanh(z: Complex64) -> Complex64 {
    if z.re.abs() > 300.0 { z.re.signum().into() } else { z.tanh() }
}

fn power(base: Complex64, exponent: Complex64) -> Complex64 {
    if base.norm() == 0.0 && exponent.re > 0.0 { 0.0.into() } else { base.powc(exponent) }
}
