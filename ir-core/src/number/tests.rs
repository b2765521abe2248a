use proptest::prelude::*;
use rustc_apfloat::ieee::{BFloat, Double, Half};
use rustc_apfloat::{Float as _, FloatConvert, Round};

use super::*;

fn wide(value: i128) -> ApInt {
    ApInt::from_u128(128, value as u128)
}

fn narrow(value: i8) -> ApInt {
    ApInt::new(8, value.into())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn inline_integers_agree_with_native_ones(a: i8, b: i8) {
        let (x, y) = (narrow(a), narrow(b));
        prop_assert_eq!(x.sub(&y), narrow(a.wrapping_sub(b)));
        prop_assert_eq!(x.checked_smul(&y), a.checked_mul(b).map(narrow));
        prop_assert_eq!(x.checked_uadd(&y), (a as u8).checked_add(b as u8).map(|sum| narrow(sum as i8)));
        prop_assert_eq!(x.sdiv(&y), a.checked_div(b).map(narrow));
        prop_assert_eq!(x.smul_high(&y), narrow(((i16::from(a) * i16::from(b)) >> 8) as i8));
        prop_assert_eq!(x.ashr(3), narrow(a >> 3));
        prop_assert_eq!(x.sext_or_trunc(128), wide(a.into()));
    }

    #[test]
    fn big_integers_agree_with_native_ones(a: i128, b: i128, shift in 0u32..128) {
        let b = b >> shift;
        let (x, y) = (wide(a), wide(b));
        prop_assert_eq!(x.mul(&y), wide(a.wrapping_mul(b)));
        prop_assert_eq!(x.checked_ssub(&y), a.checked_sub(b).map(wide));
        prop_assert_eq!(x.srem(&y), a.checked_rem(b).map(wide));
        prop_assert_eq!(x.ashr(shift), wide(a >> shift));
        prop_assert_eq!(x.shl(shift), wide(a << shift));
        prop_assert_eq!(x.scmp(&y), a.cmp(&b));
        prop_assert_eq!(x.to_string(), a.to_string());
        prop_assert_eq!(Float::from_int(FloatFormat::F32, &x, true).to_f64(), f64::from(a as f32));
    }

    #[test]
    fn narrowing_agrees_with_soft_floats(fraction in -2.0..2.0f64, exponent in -140..130, mode in 0..3usize) {
        let modes = [
            (Rounding::NearestEven, Round::NearestTiesToEven),
            (Rounding::Downward, Round::TowardNegative),
            (Rounding::TowardZero, Round::TowardZero),
        ];
        let (rounding, round) = modes[mode];
        let value = Float::from_f64(FloatFormat::F64, libm::scalbn(fraction, exponent));
        let soft = Double::from_bits(value.to_bits());
        let (half, brain): (Half, BFloat) = (soft.convert_r(round, &mut false).value, soft.convert_r(round, &mut false).value);
        prop_assert_eq!(value.convert(FloatFormat::F16, rounding).to_bits(), half.to_bits());
        prop_assert_eq!(value.convert(FloatFormat::BF16, rounding).to_bits(), brain.to_bits());
    }

    #[test]
    fn decimal_spellings_read_back(bits: u64, format in 0..FloatFormat::F80 as usize) {
        let value = Float::from_bits(FloatFormat::ALL[format], bits.into());
        let mut text = String::new();
        if !value.write_literal(&mut text) {
            prop_assert_eq!(Float::parse_decimal(value.format(), &text), Some(value));
        }
    }
}

#[test]
fn zero_width_integers_are_zero() {
    let nothing = ApInt::new(0, -1);
    assert_eq!((nothing.to_i64(), nothing.is_negative(), nothing.add(&nothing)), (Some(0), false, ApInt::zero(0)));
}

#[test]
fn floats_are_spelled_as_mlir_does() {
    let spelled = |format, value| Float::from_f64(format, value).to_string();
    assert_eq!(spelled(FloatFormat::F32, 0.1), "1.000000e-01");
    assert_eq!(spelled(FloatFormat::F32, 0.7), "0.699999988");
    assert_eq!(spelled(FloatFormat::F32, 1e-5), "9.99999974E-6");
    assert_eq!(spelled(FloatFormat::F32, 16777216.0), "0x4B800000");
    assert_eq!(spelled(FloatFormat::F64, -0.0), "-0.000000e+00");
    assert_eq!(spelled(FloatFormat::F16, 1e9), "0x7C00");
    assert_eq!(spelled(FloatFormat::F4E2M1FN, 1e9), "6.000000e+00");
}

#[test]
fn conversion_to_integers_checks_the_range() {
    let to_i8 = |value, signed| Float::from_f64(FloatFormat::F32, value).to_int(8, signed);
    assert_eq!(to_i8(-128.9, true), Some(narrow(-128)));
    assert_eq!(to_i8(128.0, true), None);
    assert_eq!(to_i8(-0.5, false), Some(narrow(0)));
    assert_eq!(to_i8(-1.0, false), None);
}
