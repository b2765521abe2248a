//! Sets of types for declared operands and results, and rules that derive one type from another.

use crate::{Context, Type};

/// A named set of types.
#[derive(Clone, Copy, Debug)]
pub struct TypeConstraint {
    /// What messages call the set, such as "a ranked tensor".
    pub description: &'static str,
    /// Whether a type is in the set.
    pub accepts: fn(&Context, Type) -> bool,
    /// The one type of a set that has only one, which the custom form need not spell.
    pub only: Option<Type>,
}

impl TypeConstraint {
    /// The types that `accepts` picks.
    pub const fn new(description: &'static str, accepts: fn(&Context, Type) -> bool) -> Self {
        Self { description, accepts, only: None }
    }
}

macro_rules! constraints {
    ($($name:ident $description:literal $(= $only:expr)? $(, $accepts:expr)?;)*) => {$(
        #[doc = concat!("Accepts ", $description, ".")]
        pub const $name: TypeConstraint =
            $(TypeConstraint { description: $description, accepts: |_, ty| ty == $only, only: Some($only) })?
            $(TypeConstraint::new($description, $accepts))?;
    )*};
}

/// The element type of a vector or tensor, and any other type itself.
pub fn mapped_element(ctx: &Context, ty: Type) -> Type {
    if ty.is_memref(ctx) { ty } else { ty.element(ctx) }
}

constraints! {
    ANY "any type", |_, _| true;
    INDEX "index" = Type::INDEX;
    I1 "i1" = Type::I1;
    I32 "i32" = Type::I32;
    INTEGER "an integer", |ctx, ty| ty.is_int(ctx);
    SIGNLESS_OR_INDEX "a signless integer or index", |ctx, ty| ty == Type::INDEX || ty.is_signless_int(ctx);
    FLOAT "a float", |ctx, ty| ty.is_float(ctx);
    BOOL_LIKE "i1, or a vector or tensor of it", |ctx, ty| mapped_element(ctx, ty) == Type::I1;
    INT_LIKE "a signless integer or index, or a vector or tensor of them",
        |ctx, ty| (SIGNLESS_OR_INDEX.accepts)(ctx, mapped_element(ctx, ty));
    FLOAT_LIKE "a float, or a vector or tensor of floats", |ctx, ty| mapped_element(ctx, ty).is_float(ctx);
    FUNCTION "a function type", |ctx, ty| ty.as_function(ctx).is_some();
    SHAPED "a vector, tensor or memref", |ctx, ty| ty.is_shaped(ctx);
    VECTOR "a vector", |ctx, ty| ty.is_vector(ctx);
    TENSOR "a tensor", |ctx, ty| ty.is_tensor(ctx);
    RANKED_TENSOR "a ranked tensor", |ctx, ty| ty.is_tensor(ctx) && ty.is_ranked(ctx);
    MEMREF "a memref", |ctx, ty| ty.is_memref(ctx);
    RANKED_MEMREF "a ranked memref", |ctx, ty| ty.is_memref(ctx) && ty.is_ranked(ctx);
    TENSOR_OR_MEMREF "a tensor or memref", |ctx, ty| ty.is_tensor(ctx) || ty.is_memref(ctx);
}

/// The rule for a type that equals another.
pub fn same(_: &Context, ty: Type) -> Option<Type> {
    Some(ty)
}

/// The rule for the element type of a shaped type.
pub fn element(ctx: &Context, ty: Type) -> Option<Type> {
    ty.is_shaped(ctx).then(|| ty.element(ctx))
}

/// The rule for `i1` in the shape of another type.
pub fn bool_like(ctx: &Context, ty: Type) -> Option<Type> {
    Some(ty.with_element(ctx, Type::I1))
}
