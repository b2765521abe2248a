//! The ways to combine two values atomically or in a parallel reduction.

use purlin_ir::number::{ApInt, Scalar};
use purlin_ir::{Attr, Context, Type};

purlin_ir::enum_attr! {
    /// How a new value combines with an old one.
    pub enum AtomicRmwKind: I64 {
        AddF = 0 "addf", AddI = 1 "addi", AndI = 2 "andi", Assign = 3 "assign", MaximumF = 4 "maximumf",
        MaxNumF = 5 "maxnumf", MaxS = 6 "maxs", MaxU = 7 "maxu", MinimumF = 8 "minimumf", MinNumF = 9 "minnumf",
        MinS = 10 "mins", MinU = 11 "minu", MulF = 12 "mulf", MulI = 13 "muli", OrI = 14 "ori", XOrI = 15 "xori",
    }
}

impl AtomicRmwKind {
    /// Whether it can combine values of this type.
    pub fn applies_to(self, ctx: &Context, ty: Type) -> bool {
        self == Self::Assign || if self.keyword().ends_with('f') { ty.is_float(ctx) } else { ty.is_int(ctx) }
    }

    /// The value that changes nothing when it is combined with another; `None` for an assignment.
    pub fn identity(self, ctx: &Context, ty: Type) -> Option<Attr> {
        let width = ty.bit_width(ctx)?;
        let int = |value| Attr::scalar(ctx, ty, Scalar::Int(value));
        Some(match self {
            Self::AddF => Attr::float(ctx, ty, 0.0),
            Self::MulF => Attr::float(ctx, ty, 1.0),
            Self::MaximumF => Attr::float(ctx, ty, f64::NEG_INFINITY),
            Self::MinimumF => Attr::float(ctx, ty, f64::INFINITY),
            Self::MaxNumF => Attr::float(ctx, ty, -f64::NAN),
            Self::MinNumF => Attr::float(ctx, ty, f64::NAN),
            Self::AddI | Self::OrI | Self::XOrI | Self::MaxU => Attr::int(ctx, ty, 0),
            Self::MulI => Attr::int(ctx, ty, 1),
            Self::AndI | Self::MinU => Attr::int(ctx, ty, -1),
            Self::MaxS => int(ApInt::signed_min(width)),
            Self::MinS => int(ApInt::signed_max(width)),
            Self::Assign => return None,
        })
    }
}
