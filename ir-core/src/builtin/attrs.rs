//! Attributes, their constructors and their readers.

use std::fmt;
use std::sync::OnceLock;

use smallvec::SmallVec;

use crate::affine::{AffineMap, IntegerSet};
use crate::entity::entity;
use crate::number::{ApInt, Float, Scalar};
use crate::{Blob, Context, Entity, EnumDef, LocationData, Name, ParametricDef, Shape, Signedness, Type};

entity! {
    /// An interned attribute. Two attributes are equal exactly when their handles are.
    Attr
}

/// An entry of a dictionary.
pub type NamedAttr = (Name, Attr);

/// What an [`Attr`] is. The variants and fields carry MLIR's names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AttrData {
    Unit,
    /// `value` is as wide as `ty`. Booleans are `i1`.
    Integer {
        value: ApInt,
        ty: Type,
    },
    Float {
        value: Float,
        ty: Type,
    },
    String {
        value: Name,
        ty: Option<Type>,
    },
    /// A string whose escapes spell something other than UTF-8.
    Bytes {
        value: Vec<u8>,
        ty: Option<Type>,
    },
    Type(Type),
    Array(SmallVec<[Attr; 4]>),
    /// Sorted by the text of the names, which are distinct.
    Dictionary(SmallVec<[NamedAttr; 2]>),
    /// `@root::@nested`; never empty.
    SymbolRef(SmallVec<[Name; 4]>),
    AffineMap(AffineMap),
    IntegerSet(IntegerSet),
    Strided {
        strides: Shape,
        offset: i64,
    },
    /// `array<i32: 1, 2>`. Values are sign-extended, except that `true` is 1.
    IntArray {
        element: Type,
        values: Shape,
    },
    /// `array<f32: 1.0>`, or an array of integers wider than 64 bits.
    ScalarArray {
        element: Type,
        values: Vec<Scalar>,
    },
    /// Little-endian elements of [`Type::byte_size`] bytes each. A splat stores one, and equal elements are a splat.
    Dense {
        ty: Type,
        data: Blob,
        splat: bool,
    },
    /// One string is a splat.
    DenseStrings {
        ty: Type,
        values: Vec<Vec<u8>>,
    },
    DenseResource {
        ty: Type,
        resource: Resource,
    },
    Sparse {
        ty: Type,
        indices: Attr,
        values: Attr,
    },
    Distinct {
        id: u64,
        value: Attr,
    },
    Location(LocationData),
    /// A case, or a set of flags, of a dialect's enum.
    Enum {
        def: &'static EnumDef,
        value: u64,
    },
    /// Any other attribute of a registered dialect.
    Dialect {
        def: &'static ParametricDef,
        params: SmallVec<[Attr; 4]>,
    },
    /// An attribute of an unknown dialect, kept as text.
    Opaque {
        dialect: Name,
        body: Name,
        ty: Option<Type>,
    },
}

entity! {
    /// The data behind a `dense_resource`, which a file gives after its ops or not at all.
    Resource
}

/// The contents of a [`Resource`].
#[derive(Clone, Debug)]
pub struct ResourceData {
    /// The alignment, in bytes, that the data asks for.
    pub alignment: u32,
    /// The elements, laid out as in [`AttrData::Dense`].
    pub bytes: Blob,
}

pub(crate) struct ResourceSlot {
    name: Name,
    data: OnceLock<ResourceData>,
}

impl ResourceSlot {
    pub fn new(name: Name) -> Self {
        Self { name, data: OnceLock::new() }
    }
}

impl Resource {
    /// The key that the resource was declared with.
    pub fn name(self, ctx: &Context) -> Name {
        ctx.resources[self.index()].name
    }

    /// The contents, if they were given.
    pub fn data(self, ctx: &Context) -> Option<&ResourceData> {
        ctx.resources[self.index()].data.get()
    }

    /// Gives the resource its contents. Returns `false`, and changes nothing, if it has some.
    pub fn set_data(self, ctx: &Context, data: ResourceData) -> bool {
        ctx.resources[self.index()].data.set(data).is_ok()
    }
}

/// Constructors.
impl Attr {
    /// `unit`.
    pub const UNIT: Attr = Attr::at(0);
    /// `false`.
    pub const FALSE: Attr = Attr::at(1);
    /// `true`.
    pub const TRUE: Attr = Attr::at(2);
    /// `{}`.
    pub const EMPTY_DICTIONARY: Attr = Attr::at(3);

    pub(crate) fn intern_constants(ctx: &Context) {
        let made = [
            ctx.intern_attr(AttrData::Unit),
            Attr::int(ctx, Type::I1, 0),
            Attr::int(ctx, Type::I1, 1),
            Attr::dictionary(ctx, []),
        ];
        assert_eq!(made, [Attr::UNIT, Attr::FALSE, Attr::TRUE, Attr::EMPTY_DICTIONARY]);
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Attr {
        if value { Attr::TRUE } else { Attr::FALSE }
    }

    /// An integer of an integer or index type, wrapped to its width.
    pub fn int(ctx: &Context, ty: Type, value: i64) -> Attr {
        let width = ty.bit_width(ctx).expect("an integer attribute needs an integer or index type");
        ctx.intern_attr(AttrData::Integer { value: ApInt::new(width, value), ty })
    }

    /// A float of a float type, rounded to its format.
    pub fn float(ctx: &Context, ty: Type, value: f64) -> Attr {
        let format = ty.float_format(ctx).expect("a float attribute needs a float type");
        ctx.intern_attr(AttrData::Float { value: Float::from_f64(format, value), ty })
    }

    /// An integer or float whose width or format is that of `ty`.
    pub fn scalar(ctx: &Context, ty: Type, value: Scalar) -> Attr {
        ctx.intern_attr(match value {
            Scalar::Int(value) => AttrData::Integer { value, ty },
            Scalar::Float(value) => AttrData::Float { value, ty },
        })
    }

    /// An untyped string.
    pub fn string(ctx: &Context, text: &str) -> Attr {
        ctx.intern_attr(AttrData::String { value: ctx.name(text), ty: None })
    }

    /// A type as an attribute.
    pub fn of_type(ctx: &Context, ty: Type) -> Attr {
        ctx.intern_attr(AttrData::Type(ty))
    }

    /// `[a, b]`.
    pub fn array(ctx: &Context, items: impl IntoIterator<Item = Attr>) -> Attr {
        ctx.intern_attr(AttrData::Array(items.into_iter().collect()))
    }

    /// `{a = 1}`. Of two entries with one name, the later stays.
    pub fn dictionary(ctx: &Context, entries: impl IntoIterator<Item = NamedAttr>) -> Attr {
        let mut entries: SmallVec<[NamedAttr; 2]> = entries.into_iter().collect();
        entries.reverse();
        entries.sort_by_key(|(name, _)| name.as_str(ctx));
        entries.dedup_by_key(|(name, _)| *name);
        ctx.intern_attr(AttrData::Dictionary(entries))
    }

    /// `@name`.
    pub fn symbol_ref(ctx: &Context, name: Name) -> Attr {
        ctx.intern_attr(AttrData::SymbolRef(SmallVec::from_slice(&[name])))
    }

    /// `affine_map<...>`.
    pub fn map(ctx: &Context, map: AffineMap) -> Attr {
        ctx.intern_attr(AttrData::AffineMap(map))
    }

    /// `affine_set<...>`.
    pub fn set(ctx: &Context, set: IntegerSet) -> Attr {
        ctx.intern_attr(AttrData::IntegerSet(set))
    }

    /// `strided<[...], offset: ...>`.
    pub fn strided(ctx: &Context, strides: &[i64], offset: i64) -> Attr {
        ctx.intern_attr(AttrData::Strided { strides: strides.into(), offset })
    }

    /// `array<element: ...>` of integers.
    pub fn int_array(ctx: &Context, element: Type, values: &[i64]) -> Attr {
        ctx.intern_attr(AttrData::IntArray { element, values: Shape::from_slice(values) })
    }

    /// An attribute of a registered dialect.
    pub fn dialect(ctx: &Context, def: &'static ParametricDef, params: &[Attr]) -> Attr {
        ctx.intern_attr(AttrData::Dialect { def, params: params.into() })
    }
}

/// Declares a reader that gives `Some` for one kind of attribute.
macro_rules! reader {
    ($(#[$doc:meta] $name:ident -> $output:ty: $pattern:pat => $value:expr;)*) => {$(
        #[$doc]
        #[inline]
        pub fn $name(self, ctx: &Context) -> Option<$output> {
            match self.data(ctx) {
                $pattern => Some($value),
                _ => None,
            }
        }
    )*};
}

/// Readers.
impl Attr {
    /// What the attribute is.
    #[inline]
    pub fn data(self, ctx: &Context) -> &AttrData {
        ctx.attrs.get(self.index())
    }

    /// The attribute as text, for messages.
    pub fn display(self, ctx: &Context) -> impl fmt::Display {
        crate::text::Printer::to_text(ctx, |printer| printer.attr(self))
    }

    reader! {
        /// The value of an integer.
        as_int -> &ApInt: AttrData::Integer { value, .. } => value;
        /// The value of a float.
        as_float -> Float: AttrData::Float { value, .. } => *value;
        /// The interned text of a string.
        as_name -> Name: AttrData::String { value, .. } => *value;
        /// The type that a type attribute holds.
        as_type -> Type: AttrData::Type(ty) => *ty;
        /// The items of an array.
        as_array -> &[Attr]: AttrData::Array(items) => items;
        /// The entries of a dictionary, sorted by name.
        as_dictionary -> &[NamedAttr]: AttrData::Dictionary(entries) => entries;
        /// The names of a symbol reference, outermost first.
        as_symbol_ref -> &[Name]: AttrData::SymbolRef(path) => path;
        /// The map of an `affine_map`.
        as_map -> &AffineMap: AttrData::AffineMap(map) => map;
        /// The set of an `affine_set`.
        as_set -> &IntegerSet: AttrData::IntegerSet(set) => set;
        /// The values of an `array<iN>`.
        as_int_array -> &[i64]: AttrData::IntArray { values, .. } => values;
    }

    /// The value of an integer, if it fits: zero-extended for `uiN`, and otherwise sign-extended.
    pub fn as_i64(self, ctx: &Context) -> Option<i64> {
        match self.data(ctx) {
            AttrData::Integer { value, ty } if ty.signedness(ctx) == Some(Signedness::Unsigned) => {
                value.to_u64()?.try_into().ok()
            }
            AttrData::Integer { value, .. } => value.to_i64(),
            _ => None,
        }
    }

    /// The value of `true` or `false`.
    pub fn as_bool(self) -> Option<bool> {
        (self == Attr::TRUE || self == Attr::FALSE).then_some(self == Attr::TRUE)
    }

    /// The value of an integer or a float.
    pub fn as_scalar(self, ctx: &Context) -> Option<Scalar> {
        self.as_int(ctx).cloned().map(Scalar::Int).or_else(|| self.as_float(ctx).map(Scalar::Float))
    }

    /// The text of a string.
    pub fn as_str(self, ctx: &Context) -> Option<&str> {
        Some(self.as_name(ctx)?.as_str(ctx))
    }

    /// The rank of the memrefs that a layout is for. Any other attribute has none.
    pub fn layout_rank(self, ctx: &Context) -> Option<usize> {
        match self.data(ctx) {
            AttrData::AffineMap(map) => Some(map.num_dims()),
            AttrData::Strided { strides, .. } => Some(strides.len()),
            _ => None,
        }
    }

    /// The entry of a dictionary.
    pub fn get(self, ctx: &Context, key: &str) -> Option<Attr> {
        let entries = self.as_dictionary(ctx)?;
        Some(entries[entries.binary_search_by_key(&key, |(name, _)| name.as_str(ctx)).ok()?].1)
    }

    /// The parameters of a dialect attribute that `wanted` defines.
    pub fn params<'c>(self, ctx: &'c Context, wanted: &ParametricDef) -> Option<&'c [Attr]> {
        match self.data(ctx) {
            AttrData::Dialect { def, params } if *def == wanted => Some(params),
            _ => None,
        }
    }

    /// The type of the value that the attribute stands for, if it has one.
    pub fn ty(self, ctx: &Context) -> Option<Type> {
        match self.data(ctx) {
            AttrData::Integer { ty, .. }
            | AttrData::Float { ty, .. }
            | AttrData::Dense { ty, .. }
            | AttrData::DenseStrings { ty, .. }
            | AttrData::DenseResource { ty, .. }
            | AttrData::Sparse { ty, .. } => Some(*ty),
            AttrData::String { ty, .. } | AttrData::Bytes { ty, .. } | AttrData::Opaque { ty, .. } => {
                Some(ty.unwrap_or(Type::NONE))
            }
            _ => None,
        }
    }
}
