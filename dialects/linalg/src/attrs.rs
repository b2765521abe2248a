//! The dialect's attributes and kinds of property.

use purlin_ir::property::array_of;
use purlin_ir::{Attr, Shape, Type, enum_attr, property_kinds};

enum_attr! {
    /// Whether the iterations of a loop are independent or combine into one element.
    pub enum IteratorKind: "linalg.iterator_type" { Parallel = 0 "parallel", Reduction = 1 "reduction" }
}

enum_attr! {
    /// How a conversion between element types reads integers.
    pub enum TypeFn: "linalg.type_fn" { CastSigned = 0 "cast_signed", CastUnsigned = 1 "cast_unsigned" }
}

enum_attr! {
    /// A function of one, two or three scalars.
    pub enum Function: "linalg.elementwise_kind" {
        Exp = 0 "exp", Log = 1 "log", Abs = 2 "abs", Ceil = 3 "ceil", Floor = 4 "floor", Negf = 5 "negf",
        Reciprocal = 6 "reciprocal", Round = 7 "round", Sqrt = 8 "sqrt", Rsqrt = 9 "rsqrt", Square = 10 "square",
        Tanh = 11 "tanh", Erf = 12 "erf",
        Add = 13 "add", Sub = 14 "sub", Mul = 15 "mul", Div = 16 "div", DivUnsigned = 17 "div_unsigned",
        MaxSigned = 18 "max_signed", MinSigned = 19 "min_signed", MaxUnsigned = 20 "max_unsigned",
        MinUnsigned = 21 "min_unsigned", Powf = 22 "powf",
        Select = 23 "select",
    }
}

impl IteratorKind {
    pub(crate) fn parallel_if(condition: bool) -> Self {
        if condition { Self::Parallel } else { Self::Reduction }
    }
}

impl Function {
    /// The number of arguments.
    pub fn arity(self) -> usize {
        1 + usize::from(self.bits() >= Self::Add.bits()) + usize::from(self == Self::Select)
    }
}

property_kinds! {
    /// One affine map for each operand.
    pub Maps "an array of affine maps" -> &'static [Attr],
        |ctx, attr| array_of(ctx, attr, |item| item.as_map(ctx).is_some()),
        |ctx, maps| Attr::array(ctx, maps.iter().copied());
    /// The kind of each loop.
    pub IteratorKinds "an array of iterator types" -> Vec<IteratorKind>,
        |ctx, attr| attr.as_array(ctx)?.iter().map(|&kind| IteratorKind::read(ctx, kind)).collect(),
        |ctx, kinds| Attr::array(ctx, kinds.into_iter().map(|kind| IteratorKind::write(ctx, kind))),
        { accepts: |ctx, attr| array_of(ctx, attr, |kind| IteratorKind::read(ctx, kind).is_some()).is_some() };
    /// A stride or dilation for each of up to three windows.
    pub WindowSteps "a list of up to three i64 elements" -> Shape,
        |ctx, attr| {
            attr.ty(ctx).filter(|ty| ty.element(ctx) == Type::I64 && matches!(ty.shape(ctx), [1..=3]))?;
            attr.as_dense(ctx)?.iter().map(|step| step.as_int()?.to_i64()).collect()
        },
        |ctx, steps| {
            let ty = Type::tensor(ctx, &[steps.len() as i64], Type::I64);
            Attr::dense_from_bytes(ctx, ty, steps.iter().flat_map(|step| step.to_le_bytes()).collect())
        };
}
