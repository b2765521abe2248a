//! Conversions of microscaled floats, whose scale counts only as a power of two.

use purlin_ir::number::{Float, FloatFormat, Rounding, Scalar};
use purlin_ir::{Ir, Op, Result, ensure};

use crate::ScalingTruncF;

pub(crate) fn verify(ir: &Ir, op: Op) -> Result {
    let (types, to) = (op.operand_types(ir), op.result(ir, 0).ty(ir));
    let widths = types[0].element(ir).bit_width(ir).cmp(&to.element(ir).bit_width(ir));
    let (is_accepted, wanted) =
        if op.is::<ScalingTruncF>(ir) { (widths.is_gt(), "narrower") } else { (widths.is_lt(), "wider") };
    ensure!(is_accepted, "converts a float to a {wanted} one, not {} to {}", types[0].display(ir), to.display(ir));
    ensure!(
        types.iter().all(|ty| ty.with_element(ir, to.element(ir)) == to),
        "needs its operands to have the shape of its result"
    );
    Ok(())
}

/// The power of two in a scale: its exponent as an `f32`, with neither sign nor fraction.
fn power_of_two(scale: Float, format: FloatFormat) -> Float {
    let exponent = (scale.convert(FloatFormat::F32, Rounding::NearestEven).to_bits() >> 23) as u8;
    let is_exponent_only = scale.format().precision() == 1;
    let power = if exponent == u8::MAX { f64::NAN } else { 2f64.powi(i32::from(exponent) - 127) };
    if is_exponent_only { scale.convert(format, Rounding::NearestEven) } else { Float::from_f64(format, power) }
}

pub(crate) fn apply(ir: &Ir, op: Op, operands: &[Scalar]) -> Option<Scalar> {
    let (value, scale, to) =
        (operands[0].as_float()?, operands[1].as_float()?, op.result(ir, 0).ty(ir).element(ir).float_format(ir)?);
    Some(Scalar::Float(match op.cast::<ScalingTruncF>(ir) {
        Some(truncation) => {
            let rounding = truncation.roundingmode(ir).map_or(Rounding::NearestEven, Rounding::from);
            (value / power_of_two(scale, value.format())).convert(to, rounding)
        }
        None => value.convert(to, Rounding::NearestEven) * power_of_two(scale, to),
    }))
}
