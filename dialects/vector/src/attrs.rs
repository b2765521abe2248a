//! The dialect's enums, and its kinds of property.

use purlin_arith as arith;
use purlin_ir::number::{ApInt, Scalar};
use purlin_ir::property::{Int64, array_of};
use purlin_ir::{Attr, Context, Ir, Op, OpDef, OpState, Rewriter, Shape, Type, Value, enum_attr, property_kinds};

enum_attr! {
    /// What `vector.print` prints after its value.
    pub enum Punctuation: "vector.punctuation" {
        None = 0 "no_punctuation", Newline = 1 "newline", Comma = 2 "comma", Open = 3 "open", Close = 4 "close",
    }
}

enum_attr! {
    /// How a reduction combines elements.
    pub enum CombiningKind: "vector.kind" {
        Add = 0 "add", Mul = 1 "mul", MinUI = 2 "minui", MinSI = 3 "minsi", MinNumF = 4 "minnumf", MaxUI = 5 "maxui",
        MaxSI = 6 "maxsi", MaxNumF = 7 "maxnumf", And = 8 "and", Or = 9 "or", Xor = 10 "xor",
        MinimumF = 11 "minimumf", MaximumF = 12 "maximumf",
    }
}

enum_attr! {
    /// The role of a dimension of a contraction.
    pub enum IteratorType: "vector.iterator_type" { Parallel = 0 "parallel", Reduction = 1 "reduction" }
}

property_kinds! {
    /// `[1, 2]`, stored as an array of integer attributes.
    pub IntList "an array of i64" -> Shape,
        |ctx, attr| attr.as_array(ctx)?.iter().map(|&item| Int64::read(ctx, item)).collect(),
        |ctx, items| Attr::array(ctx, items.iter().map(|&item| Int64::write(ctx, item)));
    /// The role of each dimension of a contraction.
    pub IteratorTypes "an array of #vector.iterator_type" -> Vec<IteratorType>,
        |ctx, attr| attr.as_array(ctx)?.iter().map(|&item| IteratorType::read(ctx, item)).collect(),
        |ctx, items| Attr::array(ctx, items.into_iter().map(|item| IteratorType::write(ctx, item)));
    /// `[affine_map<...>, ...]`.
    pub Maps "an array of affine maps" -> &'static [Attr],
        |ctx, attr| array_of(ctx, attr, |item| item.as_map(ctx).is_some()),
        |ctx, items| Attr::array(ctx, items.iter().copied());
}

/// Each kind, with the op that computes it on integers and on floats.
const COMBINERS: [(CombiningKind, Option<&OpDef>, Option<&OpDef>); 13] = [
    (CombiningKind::Add, Some(arith::AddI::DEF), Some(arith::AddF::DEF)),
    (CombiningKind::Mul, Some(arith::MulI::DEF), Some(arith::MulF::DEF)),
    (CombiningKind::MinUI, Some(arith::MinUI::DEF), None),
    (CombiningKind::MinSI, Some(arith::MinSI::DEF), None),
    (CombiningKind::MinNumF, None, Some(arith::MinNumF::DEF)),
    (CombiningKind::MaxUI, Some(arith::MaxUI::DEF), None),
    (CombiningKind::MaxSI, Some(arith::MaxSI::DEF), None),
    (CombiningKind::MaxNumF, None, Some(arith::MaxNumF::DEF)),
    (CombiningKind::And, Some(arith::AndI::DEF), None),
    (CombiningKind::Or, Some(arith::OrI::DEF), None),
    (CombiningKind::Xor, Some(arith::XOrI::DEF), None),
    (CombiningKind::MinimumF, None, Some(arith::MinimumF::DEF)),
    (CombiningKind::MaximumF, None, Some(arith::MaximumF::DEF)),
];

impl CombiningKind {
    /// The kind that an `arith` op computes.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let def = Some(op.def(ir));
        COMBINERS.iter().find(|(_, on_ints, on_floats)| *on_ints == def || *on_floats == def).map(|row| row.0)
    }

    /// Whether this kind can combine elements of a type.
    pub fn suits(self, ctx: &Context, element: Type) -> bool {
        let (_, on_ints, on_floats) = COMBINERS[self as usize];
        element.bit_width(ctx).is_some() && if element.is_float(ctx) { on_floats } else { on_ints }.is_some()
    }

    /// The `arith` op that combines elements of a type, if this kind suits the type. There is none for signed and
    /// unsigned integers, which `arith` does not take.
    pub fn op_for(self, ctx: &Context, element: Type) -> Option<&'static OpDef> {
        let (_, on_ints, on_floats) = COMBINERS[self as usize];
        purlin_interfaces::require(element.is_float(ctx) || element == Type::INDEX || element.is_signless_int(ctx))?;
        if element.is_float(ctx) { on_floats } else { on_ints }
    }

    /// Builds the op that combines two scalars or vectors.
    ///
    /// # Panics
    /// If there is no [op for](Self::op_for) their elements.
    pub fn build(self, rw: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
        let ty = lhs.ty(rw);
        let mut state = OpState::new(self.op_for(rw, ty.element(rw)).expect("the kind suits the elements"));
        state.operands.extend([lhs, rhs]);
        state.result_types.push(ty);
        rw.create(state).result(rw, 0)
    }

    /// Combines two numbers of one type.
    pub fn apply(self, lhs: &Scalar, rhs: &Scalar) -> Option<Scalar> {
        Some(match (lhs, rhs) {
            (Scalar::Int(a), Scalar::Int(b)) => Scalar::Int(match self {
                Self::Add => a.add(b),
                Self::Mul => a.mul(b),
                Self::MinUI => a.umin(b),
                Self::MinSI => a.smin(b),
                Self::MaxUI => a.umax(b),
                Self::MaxSI => a.smax(b),
                Self::And => a.and(b),
                Self::Or => a.or(b),
                Self::Xor => a.xor(b),
                _ => return None,
            }),
            (&Scalar::Float(a), &Scalar::Float(b)) => Scalar::Float(match self {
                Self::Add => a + b,
                Self::Mul => a * b,
                Self::MinNumF => a.min_num(b),
                Self::MaxNumF => a.max_num(b),
                Self::MinimumF => a.minimum(b),
                Self::MaximumF => a.maximum(b),
                _ => return None,
            }),
            _ => return None,
        })
    }

    /// The element that changes no other when it is combined with it. For a sum of floats that is `-0.0`.
    pub fn neutral(self, ctx: &Context, element: Type) -> Option<Attr> {
        purlin_interfaces::require(self.suits(ctx, element))?;
        let width = element.bit_width(ctx)?;
        let int = |value: ApInt| Attr::scalar(ctx, element, value.into());
        Some(match self {
            Self::Add if element.is_float(ctx) => Attr::float(ctx, element, -0.0),
            Self::Add | Self::Or | Self::Xor | Self::MaxUI => int(ApInt::zero(width)),
            Self::Mul => Attr::splat_of(ctx, element, 1)?,
            Self::And | Self::MinUI => int(ApInt::all_ones(width)),
            Self::MinSI => int(ApInt::signed_max(width)),
            Self::MaxSI => int(ApInt::signed_min(width)),
            Self::MinNumF => Attr::float(ctx, element, f64::NAN),
            Self::MaxNumF => Attr::float(ctx, element, -f64::NAN),
            Self::MinimumF => Attr::float(ctx, element, f64::INFINITY),
            Self::MaximumF => Attr::float(ctx, element, f64::NEG_INFINITY),
        })
    }
}
