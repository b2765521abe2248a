//! Kinds of property: which attributes each accepts, how the custom form spells it, and its Rust type.

use crate::affine::{AffineMap, IntegerSet};
use crate::text::{ParseLists, Parser, PrintLists, Printer, Token};
use crate::{Attr, Context, Name, Result, Shape, Type};

/// The part of a [`Property`] that the parser, printer and verifier use.
#[derive(Clone, Copy, Debug)]
pub struct PropertyKind {
    /// What messages call the accepted attributes, such as "an i64".
    pub description: &'static str,
    /// Whether an attribute is of this kind.
    pub accepts: fn(&Context, Attr) -> bool,
    /// Whether the next token can start the custom spelling; this decides optional groups.
    pub starts: fn(&Parser) -> bool,
    /// Reads the custom spelling.
    pub parse: fn(&mut Parser) -> Result<Attr>,
    /// Prints the custom spelling.
    pub print: fn(&mut Printer, Attr),
    /// How bytecode stores it.
    pub storage: Storage,
}

/// How bytecode stores a property. It has to be as MLIR stores that of the same op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// As an attribute, which may be absent if the declaration makes it optional or gives it a default.
    Attribute,
    /// As an attribute that may be absent, since the op's `prepare` hook supplies it.
    OptionalAttribute,
    /// As one byte, like MLIR's `UnitProp`.
    Flag,
}

impl PropertyKind {
    /// Reads the custom spelling of a parameter, and checks that it is of this kind.
    pub fn parse_checked(self, parser: &mut Parser, name: &str) -> Result<Attr> {
        let (start, attr) = (parser.here(), (self.parse)(parser)?);
        if !(self.accepts)(parser.ctx, attr) {
            let message = format!("needs '{name}' to be {}, found {}", self.description, attr.display(parser.ctx));
            return Err(crate::Diagnostic::error(start, message));
        }
        Ok(attr)
    }

    /// A kind that is spelled as an ordinary attribute.
    pub const fn new(description: &'static str, accepts: fn(&Context, Attr) -> bool) -> Self {
        Self {
            description,
            accepts,
            starts: starts_attr,
            parse: |p| p.attr(),
            print: |p, attr| p.attr(attr),
            storage: Storage::Attribute,
        }
    }
}

fn starts_attr(parser: &Parser) -> bool {
    use Token::*;
    match parser.peek() {
        Word => ["true", "false", "unit", "dense", "dense_resource", "sparse", "array", "affine_map", "affine_set"]
            .contains(&parser.spelling()),
        token => matches!(token, SymbolName | Float | Integer | HashName | BangName | LBracket | Minus | String),
    }
}

/// A kind of property, named in a declaration as in `properties: (axis: I64)`.
pub trait Property {
    /// The accepted attributes and their syntax.
    const KIND: PropertyKind;

    /// What accessors return and builders take.
    type Value<'a>;

    /// The value of an attribute, if it is of this kind.
    fn read(ctx: &Context, attr: Attr) -> Option<Self::Value<'_>>;

    /// The attribute for a value.
    fn write(ctx: &Context, value: Self::Value<'_>) -> Attr;
}

/// Declares kinds of property. Each accepts what its reader reads; fields in braces replace those of
/// [`PropertyKind::new`].
///
/// ```
/// # use purlin_ir::{Attr, Type};
/// purlin_ir::property_kinds! {
///     /// A positive `i64`.
///     pub Positive "a positive i64" -> i64,
///         |ctx, attr| attr.as_i64(ctx).filter(|value| *value > 0),
///         |ctx, value| Attr::int(ctx, Type::I64, value);
/// }
/// ```
#[macro_export]
macro_rules! property_kinds {
    ($($(#[$doc:meta])* $vis:vis $name:ident $description:literal -> $value:ty,
        |$read_ctx:pat_param, $attr:pat_param| $read:expr,
        |$write_ctx:pat_param, $written:pat_param| $write:expr
        $(, { $($field:ident: $syntax:expr),* $(,)? })?;)*) => {$(
        $(#[$doc])*
        $vis struct $name;

        impl $crate::property::Property for $name {
            const KIND: $crate::property::PropertyKind = $crate::property::PropertyKind {
                $($($field: $syntax,)*)?
                ..$crate::property::PropertyKind::new($description, |ctx, attr| Self::read(ctx, attr).is_some())
            };

            type Value<'a> = $crate::property_kinds!(@value 'a $value);

            #[inline]
            fn read($read_ctx: &$crate::Context, $attr: $crate::Attr) -> Option<Self::Value<'_>> {
                $read
            }

            fn write($write_ctx: &$crate::Context, $written: Self::Value<'_>) -> $crate::Attr {
                $write
            }
        }
    )*};
    (@value $lifetime:lifetime $value:ty) => { <$value as $crate::property::Borrowed>::At<$lifetime> };
}

/// Lets [`property_kinds!`] take `&'static T` to mean a reference into the context.
pub trait Borrowed {
    /// The type with its lifetime set to `'a`.
    type At<'a>;
}

impl<T: ?Sized + 'static> Borrowed for &'static T {
    type At<'a> = &'a T;
}

macro_rules! owned {
    ($($ty:ty),*) => {$(impl Borrowed for $ty { type At<'a> = $ty; })*};
}

owned!((), bool, i64, u64, usize, f64, Attr, Type, Name, Shape);

impl<T> Borrowed for Vec<T> {
    type At<'a> = Vec<T>;
}

/// The value of an integer attribute of exactly this type.
pub fn int_of(ctx: &Context, attr: Attr, ty: Type) -> Option<i64> {
    attr.as_i64(ctx).filter(|_| attr.ty(ctx) == Some(ty))
}

/// The values of an `array<element>`.
pub fn int_array_of(ctx: &Context, attr: Attr, wanted: Type) -> Option<&[i64]> {
    match attr.data(ctx) {
        crate::AttrData::IntArray { element, values } if *element == wanted => Some(values),
        _ => None,
    }
}

/// The items of an array, if `accepts` picks all of them.
pub fn array_of(ctx: &Context, attr: Attr, accepts: impl Fn(Attr) -> bool) -> Option<&[Attr]> {
    attr.as_array(ctx).filter(|items| items.iter().all(|item| accepts(*item)))
}

fn parse_int_array(parser: &mut Parser, element: Type) -> Result<Attr> {
    let values: Shape = parser.list(Token::LBracket, |parser| {
        let (at, value) = (parser.here(), parser.integer()?);
        let fits = element == Type::I64 || i32::try_from(value).is_ok();
        fits.then_some(value).ok_or_else(|| crate::Diagnostic::error(at, "this integer does not fit in 32 bits"))
    })?;
    Ok(Attr::int_array(parser.ctx, element, &values))
}

fn print_int_array(printer: &mut Printer, attr: Attr) {
    let values = attr.as_int_array(printer.ctx).unwrap_or_default();
    printer.delimited("[", values, "]", |printer, value| printer.integer(*value));
}

fn print_bare(printer: &mut Printer, attr: Attr) {
    printer.attr_without_type(attr);
}

property_kinds! {
    /// Any attribute.
    pub AnyAttr "an attribute" -> Attr, |_, attr| Some(attr), |_, attr| attr;
    /// An attribute that has a type.
    pub TypedAttr "an attribute with a type" -> Attr, |ctx, attr| attr.ty(ctx).map(|_| attr), |_, attr| attr;
    /// Present or absent. Its accessor returns a `bool`.
    pub Unit "a unit attribute" -> (), |_, attr| (attr == Attr::UNIT).then_some(()), |_, ()| Attr::UNIT,
        { parse: |_| Ok(Attr::UNIT), print: |_, _| {} };
    /// `true` or `false`.
    pub Bool "true or false" -> bool, |_, attr| attr.as_bool(), |_, value| Attr::bool(value);
    /// An `i32`, spelled without its type.
    pub Int32 "an i32" -> i64, |ctx, attr| int_of(ctx, attr, Type::I32), |ctx, value| Attr::int(ctx, Type::I32, value),
        { parse: |p| p.attr_with_type(Type::I32), print: print_bare };
    /// An `i64`, spelled without its type.
    pub Int64 "an i64" -> i64, |ctx, attr| int_of(ctx, attr, Type::I64), |ctx, value| Attr::int(ctx, Type::I64, value),
        { parse: |p| p.attr_with_type(Type::I64), print: print_bare };
    /// An `index`, spelled without its type.
    pub IndexAttr "an index" -> i64,
        |ctx, attr| int_of(ctx, attr, Type::INDEX), |ctx, value| Attr::int(ctx, Type::INDEX, value),
        { parse: |p| p.attr_with_type(Type::INDEX), print: print_bare };
    /// A string.
    pub Str "a string" -> &'static str, |ctx, attr| attr.as_str(ctx), |ctx, text| Attr::string(ctx, text),
        { starts: |p| p.at(Token::String), parse: |p| p.attr_with_type(Type::NONE), print: print_bare };
    /// A string that the custom form spells as `@name`.
    pub SymbolName "a string" -> Name,
        |ctx, attr| attr.as_name(ctx), |ctx, value| ctx.intern_attr(crate::AttrData::String { value, ty: None }),
        {
            starts: |p| p.at(Token::SymbolName),
            parse: |p| p.symbol_name().map(|name| Self::write(p.ctx, name)),
            print: |p, attr| attr.as_name(p.ctx).into_iter().for_each(|name| p.symbol_name(name)),
        };
    /// `@name`.
    pub FlatSymbolRef "a symbol reference such as @name" -> Name,
        |ctx, attr| attr.as_symbol_ref(ctx).filter(|path| path.len() == 1).map(|path| path[0]),
        |ctx, name| Attr::symbol_ref(ctx, name);
    /// `@name` or `@outer::@inner`.
    pub SymbolRef "a symbol reference" -> Attr, |ctx, attr| attr.as_symbol_ref(ctx).map(|_| attr), |_, attr| attr;
    /// A type.
    pub TypeAttr "a type" -> Type, |ctx, attr| attr.as_type(ctx), |ctx, ty| Attr::of_type(ctx, ty);
    /// `[i32, f32]`, spelled `i32, f32`. It may be empty before a closing bracket.
    pub TypeList "an array of types" -> Vec<Type>,
        |ctx, attr| attr.as_array(ctx)?.iter().map(|item| item.as_type(ctx)).collect(),
        |ctx, types| Attr::array(ctx, types.into_iter().map(|ty| Attr::of_type(ctx, ty))),
        {
            parse: |p| {
                let is_empty = matches!(p.peek(), Token::Greater | Token::RParen | Token::RBracket | Token::RBrace);
                let types = if is_empty { Vec::new() } else { p.type_list()?.to_vec() };
                Ok(Self::write(p.ctx, types))
            },
            print: |p, attr| p.types(Self::read(p.ctx, attr).unwrap_or_default()),
        };
    /// A function type.
    pub FunctionType "a function type" -> Type,
        |ctx, attr| attr.as_type(ctx).filter(|ty| ty.as_function(ctx).is_some()), |ctx, ty| Attr::of_type(ctx, ty);
    /// `affine_map<...>`.
    pub Map "an affine map" -> &'static AffineMap, |ctx, attr| attr.as_map(ctx), |ctx, map| Attr::map(ctx, map.clone());
    /// `affine_set<...>`.
    pub Set "an integer set" -> &'static IntegerSet, |ctx, attr| attr.as_set(ctx), |ctx, set| Attr::set(ctx, set.clone());
    /// `array<i32: 1, 2>`, spelled `[1, 2]`.
    pub I32Array "an array<i32>" -> &'static [i64],
        |ctx, attr| int_array_of(ctx, attr, Type::I32), |ctx, values| Attr::int_array(ctx, Type::I32, values),
        { parse: |p| parse_int_array(p, Type::I32), print: print_int_array };
    /// `array<i64: 1, 2>`, spelled `[1, 2]`.
    pub I64Array "an array<i64>" -> &'static [i64],
        |ctx, attr| int_array_of(ctx, attr, Type::I64), |ctx, values| Attr::int_array(ctx, Type::I64, values),
        { parse: |p| parse_int_array(p, Type::I64), print: print_int_array };
    /// `[a, b]`.
    pub Array "an array" -> &'static [Attr],
        |ctx, attr| attr.as_array(ctx), |ctx, items| Attr::array(ctx, items.iter().copied());
    /// `{a = 1}`.
    pub Dictionary "a dictionary" -> Attr, |ctx, attr| attr.as_dictionary(ctx).map(|_| attr), |_, attr| attr,
        { starts: |p| p.at(Token::LBrace) };
    /// `[{a}, {b}]`.
    pub Dictionaries "an array of dictionaries" -> &'static [Attr],
        |ctx, attr| array_of(ctx, attr, |item| item.as_dictionary(ctx).is_some()),
        |ctx, items| Attr::array(ctx, items.iter().copied());
}
