//! Types, their constructors and the questions that passes ask of them.

use std::fmt;

use smallvec::SmallVec;

use crate::entity::entity;
use crate::number::FloatFormat;
use crate::{Attr, Context, Entity, Name, ParametricDef};

entity! {
    /// An interned type. Two types are equal exactly when their handles are.
    Type
}

/// A size, stride or offset that is known only at run time, written `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// The sizes of a shaped type, each non-negative or [`DYNAMIC`].
pub type Shape = SmallVec<[i64; 4]>;

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// How an integer type reads its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// What a [`Type`] is. The variants and fields carry MLIR's names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum TypeData {
    Index,
    Integer {
        width: u32,
        signedness: Signedness,
    },
    Float(FloatFormat),
    None,
    Complex(Type),
    Tuple(Types),
    Function {
        inputs: Types,
        results: Types,
    },
    /// `scalable` has one flag per dimension.
    Vector {
        shape: Shape,
        scalable: SmallVec<[bool; 8]>,
        element: Type,
    },
    Tensor {
        shape: Shape,
        element: Type,
        encoding: Option<Attr>,
    },
    UnrankedTensor {
        element: Type,
    },
    /// The identity layout and the default memory space are `None`.
    MemRef {
        shape: Shape,
        element: Type,
        layout: Option<Attr>,
        space: Option<Attr>,
    },
    UnrankedMemRef {
        element: Type,
        space: Option<Attr>,
    },
    /// A type of a registered dialect.
    Dialect {
        def: &'static ParametricDef,
        params: SmallVec<[Attr; 4]>,
    },
    /// A type of an unknown dialect, kept as text.
    Opaque {
        dialect: Name,
        body: Name,
    },
}

macro_rules! constant_types {
    ($($index:literal $name:ident $text:literal $data:expr;)*) => {
        impl Type {
            $(#[doc = concat!("`", $text, "`.")] pub const $name: Type = Type::at($index);)*

            pub(crate) fn intern_constants(ctx: &Context) {
                $(assert_eq!(ctx.intern_type($data), Type::$name);)*
            }
        }
    };
}

const fn signless(width: u32) -> TypeData {
    TypeData::Integer { width, signedness: Signedness::Signless }
}

constant_types! {
    0 INDEX "index" TypeData::Index;
    1 I1 "i1" signless(1);
    2 I8 "i8" signless(8);
    3 I16 "i16" signless(16);
    4 I32 "i32" signless(32);
    5 I64 "i64" signless(64);
    6 F16 "f16" TypeData::Float(FloatFormat::F16);
    7 BF16 "bf16" TypeData::Float(FloatFormat::BF16);
    8 F32 "f32" TypeData::Float(FloatFormat::F32);
    9 F64 "f64" TypeData::Float(FloatFormat::F64);
    10 NONE "none" TypeData::None;
}

/// Constructors.
impl Type {
    /// The signless integer type of `width` bits.
    pub fn int(ctx: &Context, width: u32) -> Type {
        ctx.intern_type(signless(width))
    }

    /// The float type of a format.
    pub fn float(ctx: &Context, format: FloatFormat) -> Type {
        ctx.intern_type(TypeData::Float(format))
    }

    /// `(inputs) -> results`.
    pub fn function(ctx: &Context, inputs: &[Type], results: &[Type]) -> Type {
        ctx.intern_type(TypeData::Function { inputs: inputs.into(), results: results.into() })
    }

    /// A vector with no scalable dimension.
    pub fn vector(ctx: &Context, shape: &[i64], element: Type) -> Type {
        ctx.intern_type(TypeData::Vector {
            shape: shape.into(),
            scalable: SmallVec::from_elem(false, shape.len()),
            element,
        })
    }

    /// A ranked tensor with no encoding.
    pub fn tensor(ctx: &Context, shape: &[i64], element: Type) -> Type {
        ctx.intern_type(TypeData::Tensor { shape: shape.into(), element, encoding: None })
    }

    /// A ranked memref. An identity map is no layout, and the integer 0 is no memory space.
    pub fn memref(ctx: &Context, shape: &[i64], element: Type, layout: Option<Attr>, space: Option<Attr>) -> Type {
        let layout = layout.filter(|layout| !layout.as_map(ctx).is_some_and(|map| map.is_identity()));
        ctx.intern_type(TypeData::MemRef { shape: shape.into(), element, layout, space: non_default(ctx, space) })
    }

    /// `memref<*xT>`.
    pub fn unranked_memref(ctx: &Context, element: Type, space: Option<Attr>) -> Type {
        ctx.intern_type(TypeData::UnrankedMemRef { element, space: non_default(ctx, space) })
    }

    /// A type of a registered dialect.
    pub fn dialect(ctx: &Context, def: &'static ParametricDef, params: &[Attr]) -> Type {
        ctx.intern_type(TypeData::Dialect { def, params: params.into() })
    }

    /// This shaped type with other elements. For a type that is not shaped, `new` itself.
    pub fn with_element(self, ctx: &Context, new: Type) -> Type {
        let mut data = self.data(ctx).clone();
        match &mut data {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::UnrankedTensor { element }
            | TypeData::MemRef { element, .. }
            | TypeData::UnrankedMemRef { element, .. } => *element = new,
            _ => return new,
        }
        ctx.intern_type(data)
    }

    /// This shaped type with other sizes. The encoding, layout and memory space stay.
    pub fn with_shape(self, ctx: &Context, shape: &[i64]) -> Type {
        let element = self.element(ctx);
        if self.is_vector(ctx) {
            Type::vector(ctx, shape, element)
        } else if self.is_memref(ctx) {
            Type::memref(ctx, shape, element, self.layout(ctx), self.memory_space(ctx))
        } else {
            ctx.intern_type(TypeData::Tensor { shape: shape.into(), element, encoding: self.encoding(ctx) })
        }
    }
}

fn non_default(ctx: &Context, space: Option<Attr>) -> Option<Attr> {
    space.filter(|space| space.as_i64(ctx) != Some(0))
}

/// Queries.
impl Type {
    /// What the type is.
    #[inline]
    pub fn data(self, ctx: &Context) -> &TypeData {
        ctx.types.get(self.index())
    }

    /// The type as text, for messages.
    pub fn display(self, ctx: &Context) -> impl fmt::Display {
        crate::text::Printer::to_text(ctx, |printer| printer.ty(self))
    }

    /// Whether this is an integer type of any signedness. `index` is not.
    pub fn is_int(self, ctx: &Context) -> bool {
        matches!(self.data(ctx), TypeData::Integer { .. })
    }

    /// Whether this is `iN`.
    pub fn is_signless_int(self, ctx: &Context) -> bool {
        self.signedness(ctx) == Some(Signedness::Signless)
    }

    /// The signedness of an integer type.
    pub fn signedness(self, ctx: &Context) -> Option<Signedness> {
        match self.data(ctx) {
            TypeData::Integer { signedness, .. } => Some(*signedness),
            _ => None,
        }
    }

    /// Whether this is a float type.
    pub fn is_float(self, ctx: &Context) -> bool {
        self.float_format(ctx).is_some()
    }

    /// The format of a float type.
    pub fn float_format(self, ctx: &Context) -> Option<FloatFormat> {
        match self.data(ctx) {
            TypeData::Float(format) => Some(*format),
            _ => None,
        }
    }

    /// The bits of an integer, float or `index` (64).
    pub fn bit_width(self, ctx: &Context) -> Option<u32> {
        match self.data(ctx) {
            TypeData::Index => Some(64),
            TypeData::Integer { width, .. } => Some(*width),
            TypeData::Float(format) => Some(format.width()),
            _ => None,
        }
    }

    /// The whole bytes that one value of a number, complex or statically shaped type needs.
    pub fn byte_size(self, ctx: &Context) -> Option<u64> {
        match self.data(ctx) {
            TypeData::Complex(part) => Some(2 * part.byte_size(ctx)?),
            TypeData::Vector { element, .. } | TypeData::Tensor { element, .. } | TypeData::MemRef { element, .. } => {
                (self.element_count(ctx)? as u64).checked_mul(element.byte_size(ctx)?)
            }
            _ => self.bit_width(ctx).map(|bits| bits.div_ceil(8).into()),
        }
    }

    /// Whether this is a tensor, ranked or not.
    #[inline]
    pub fn is_tensor(self, ctx: &Context) -> bool {
        matches!(self.data(ctx), TypeData::Tensor { .. } | TypeData::UnrankedTensor { .. })
    }

    /// Whether this is a memref, ranked or not.
    #[inline]
    pub fn is_memref(self, ctx: &Context) -> bool {
        matches!(self.data(ctx), TypeData::MemRef { .. } | TypeData::UnrankedMemRef { .. })
    }

    /// Whether this is a vector.
    pub fn is_vector(self, ctx: &Context) -> bool {
        matches!(self.data(ctx), TypeData::Vector { .. })
    }

    /// Whether this is a vector, tensor or memref.
    pub fn is_shaped(self, ctx: &Context) -> bool {
        self.element(ctx) != self
    }

    /// The element type of a shaped type, and any other type itself.
    #[inline]
    pub fn element(self, ctx: &Context) -> Type {
        match self.data(ctx) {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::UnrankedTensor { element }
            | TypeData::MemRef { element, .. }
            | TypeData::UnrankedMemRef { element, .. } => *element,
            _ => self,
        }
    }

    /// The sizes of a ranked type.
    #[inline]
    pub fn ranked_shape(self, ctx: &Context) -> Option<&[i64]> {
        match self.data(ctx) {
            TypeData::Vector { shape, .. } | TypeData::Tensor { shape, .. } | TypeData::MemRef { shape, .. } => {
                Some(shape)
            }
            _ => None,
        }
    }

    /// The sizes of a ranked type; empty for any other.
    #[inline]
    pub fn shape(self, ctx: &Context) -> &[i64] {
        self.ranked_shape(ctx).unwrap_or_default()
    }

    /// Whether this is a shaped type of known rank.
    pub fn is_ranked(self, ctx: &Context) -> bool {
        self.ranked_shape(ctx).is_some()
    }

    /// The length of [`Type::shape`].
    pub fn rank(self, ctx: &Context) -> usize {
        self.shape(ctx).len()
    }

    /// Whether this is a ranked type with no `?`.
    pub fn has_static_shape(self, ctx: &Context) -> bool {
        self.ranked_shape(ctx).is_some_and(|shape| !shape.contains(&DYNAMIC))
    }

    /// The positions of the `?` sizes.
    pub fn dynamic_dims(self, ctx: &Context) -> impl Iterator<Item = usize> {
        self.shape(ctx).iter().enumerate().filter(|(_, size)| **size == DYNAMIC).map(|(dim, _)| dim)
    }

    /// The number of elements of a static shape, if it fits.
    pub fn element_count(self, ctx: &Context) -> Option<i64> {
        let mut sizes = self.ranked_shape(ctx)?.iter();
        sizes.try_fold(1i64, |count, &size| if size == DYNAMIC { None } else { count.checked_mul(size) })
    }

    /// Which dimensions of a vector are scalable; empty for any other type.
    pub fn scalable_dims(self, ctx: &Context) -> &[bool] {
        match self.data(ctx) {
            TypeData::Vector { scalable, .. } => scalable,
            _ => &[],
        }
    }

    /// The encoding of a ranked tensor.
    pub fn encoding(self, ctx: &Context) -> Option<Attr> {
        match self.data(ctx) {
            TypeData::Tensor { encoding, .. } => *encoding,
            _ => None,
        }
    }

    /// The layout of a ranked memref, unless it is the identity.
    pub fn layout(self, ctx: &Context) -> Option<Attr> {
        match self.data(ctx) {
            TypeData::MemRef { layout, .. } => *layout,
            _ => None,
        }
    }

    /// The memory space of a memref, unless it is the default.
    pub fn memory_space(self, ctx: &Context) -> Option<Attr> {
        match self.data(ctx) {
            TypeData::MemRef { space, .. } | TypeData::UnrankedMemRef { space, .. } => *space,
            _ => None,
        }
    }

    /// The inputs and results of a function type.
    pub fn as_function(self, ctx: &Context) -> Option<(&[Type], &[Type])> {
        match self.data(ctx) {
            TypeData::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The parameters of a dialect type that `wanted` defines.
    pub fn params<'c>(self, ctx: &'c Context, wanted: &ParametricDef) -> Option<&'c [Attr]> {
        match self.data(ctx) {
            TypeData::Dialect { def, params } if *def == wanted => Some(params),
            _ => None,
        }
    }

    /// Whether both types are unshaped, or both are shaped and can have the same sizes at run time.
    pub fn has_compatible_shape(self, ctx: &Context, other: Type) -> bool {
        match (self.ranked_shape(ctx), other.ranked_shape(ctx)) {
            (Some(ours), Some(theirs)) => compatible_sizes(ours, theirs),
            _ => self.is_shaped(ctx) == other.is_shaped(ctx),
        }
    }
}

/// Whether two lists of sizes or strides have one length, and agree wherever both are static.
pub fn compatible_sizes(left: &[i64], right: &[i64]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}
