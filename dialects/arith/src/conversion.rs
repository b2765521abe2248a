//! What the casts accept and compute.

use purlin_ir::number::{Float, Rounding, Scalar};
use purlin_ir::{Context, Ir, Op, Result, Type, ensure};

/// The row of a cast.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Conversion {
    ExtendInt { signed: bool },
    TruncateInt,
    ExtendFloat,
    TruncateFloat,
    IntToFloat { signed: bool },
    FloatToInt { signed: bool },
    Index { signed: bool },
    Bits,
}

impl Conversion {
    /// The row of an op that is a cast.
    pub(crate) fn of(ir: &Ir, op: Op) -> Option<Self> {
        op.def(ir).row().copied()
    }

    /// Whether the cast goes between these element types, and what it needs.
    fn accepts(self, ctx: &Context, from: Type, to: Type) -> (bool, &'static str) {
        let (is_int, is_float) = (|ty: Type| ty.is_signless_int(ctx), |ty: Type| ty.is_float(ctx));
        let widths = from.bit_width(ctx).cmp(&to.bit_width(ctx));
        match self {
            Self::ExtendInt { .. } => (is_int(from) && is_int(to) && widths.is_lt(), "an integer to a wider one"),
            Self::TruncateInt => (is_int(from) && is_int(to) && widths.is_gt(), "an integer to a narrower one"),
            Self::ExtendFloat => (widths.is_lt(), "a float to a wider one"),
            Self::TruncateFloat => (widths.is_gt(), "a float to a narrower one"),
            Self::IntToFloat { .. } => (is_int(from) && is_float(to), "a signless integer to a float"),
            Self::FloatToInt { .. } => (is_float(from) && is_int(to), "a float to a signless integer"),
            Self::Index { .. } => (
                (from == Type::INDEX && is_int(to)) || (is_int(from) && to == Type::INDEX),
                "between index and a signless integer",
            ),
            Self::Bits => {
                let is_number = |ty| is_int(ty) || is_float(ty);
                (is_number(from) && is_number(to) && widths.is_eq(), "between signless integers or floats of one width")
            }
        }
    }

    /// The value as an element of type `to`; `None` where that is poison.
    pub(crate) fn apply(self, ctx: &Context, value: &Scalar, to: Type, rounding: Rounding) -> Option<Scalar> {
        let (width, format) = (to.bit_width(ctx)?, to.float_format(ctx));
        Some(match self {
            Self::ExtendInt { signed: true } | Self::Index { signed: true } => {
                value.as_int()?.sext_or_trunc(width).into()
            }
            Self::ExtendInt { .. } | Self::Index { .. } | Self::TruncateInt => {
                value.as_int()?.zext_or_trunc(width).into()
            }
            Self::ExtendFloat | Self::TruncateFloat => value.as_float()?.convert(format?, rounding).into(),
            Self::IntToFloat { signed } => Float::from_int(format?, value.as_int()?, signed).into(),
            Self::FloatToInt { signed } => value.as_float()?.to_int(width, signed)?.into(),
            Self::Bits => match format {
                Some(format) => Float::from_bits(format, value.to_bits().to_u128()?).into(),
                None => value.to_bits().into(),
            },
        })
    }
}

pub(crate) fn verify_conversion(ir: &Ir, op: Op) -> Result {
    let conversion = Conversion::of(ir, op).expect("a cast has a row");
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let (is_accepted, wanted) = conversion.accepts(ir, from.element(ir), to.element(ir));
    ensure!(is_accepted, "converts {wanted}, not {} to {}", from.display(ir), to.display(ir));
    let keeps_shape = if from.is_memref(ir) {
        matches!(conversion, Conversion::Index { .. } | Conversion::Bits)
            && to.is_memref(ir)
            && from.has_compatible_shape(ir, to)
    } else {
        from.with_element(ir, to.element(ir)) == to
    };
    ensure!(keeps_shape, "changes only the element type, so cannot convert {} to {}", from.display(ir), to.display(ir));
    Ok(())
}
