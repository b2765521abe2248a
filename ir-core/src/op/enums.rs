//! The macro for enums and sets of flags that ops hold as properties.

/// Declares a Rust enum or set of flags that is also a kind of property.
///
/// One that is stored as an integer attribute is spelled as a bare keyword. One that has a name is an attribute of its
/// dialect, is spelled `<keyword>`, and needs [`Context::register_enum`](crate::Context::register_enum).
///
/// ```
/// purlin_ir::enum_attr! {
///     /// Which way to go.
///     pub enum Way: I64 { Up = 0 "up", Down = 1 "down" }
/// }
/// purlin_ir::enum_attr! {
///     /// What to ignore.
///     pub flags Lax: "toy.lax", ", " { NONE = 0 "none", SIGN = 1 "sign", SIZE = 2 "size" }
/// }
/// assert!((Lax::SIGN | Lax::SIZE).contains(Lax::SIGN));
/// assert_eq!(Way::Down.keyword(), "down");
/// ```
#[macro_export]
macro_rules! enum_attr {
    ($(#[$doc:meta])* $vis:vis enum $name:ident: $storage:tt { $($case:ident = $value:literal $keyword:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis enum $name {
            $(#[doc = concat!("`", $keyword, "`.")] $case = $value),*
        }

        impl $name {
            /// The case with this number.
            pub fn from_bits(bits: u64) -> Option<Self> {
                match bits { $($value => Some(Self::$case),)* _ => None }
            }

            /// The case's number.
            pub fn bits(self) -> u64 {
                self as u64
            }

            /// The case's spelling.
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$case => $keyword),* }
            }
        }

        $crate::enum_attr!(@property $name $storage None, $($keyword $value)*);
    };
    ($(#[$doc:meta])* $vis:vis flags $name:ident: $storage:tt, $separator:literal
        { $($case:ident = $value:literal $keyword:literal),* $(,)? }) => {
        $crate::bitflags::bitflags! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            $vis struct $name: u64 {
                $(#[doc = concat!("`", $keyword, "`.")] const $case = $value;)*
            }
        }

        $crate::enum_attr!(@property $name $storage Some($separator), $($keyword $value)*);
    };
    (@def $name:ident $attr:expr, $separator:expr, $($keyword:literal $value:literal)*) => {
        impl $name {
            /// The keywords and their numbers.
            pub const DEF: &'static $crate::EnumDef = {
                static DEF: $crate::EnumDef =
                    $crate::EnumDef { name: $attr, cases: &[$(($keyword, $value)),*], separator: $separator };
                &DEF
            };
        }
    };
    (@property $name:ident $int:ident $separator:expr, $($keyword:literal $value:literal)*) => {
        $crate::enum_attr!(@def $name stringify!($name), $separator, $($keyword $value)*);

        impl $crate::property::Property for $name {
            const KIND: $crate::property::PropertyKind = $crate::property::PropertyKind {
                description: concat!("the number of one of:", $(" ", $keyword),*),
                accepts: |ctx, attr| Self::read(ctx, attr).is_some(),
                storage: $crate::property::Storage::Attribute,
                starts: |p| Self::DEF.cases.iter().any(|(keyword, _)| p.at_keyword(keyword)),
                parse: |p| Self::DEF.parse_value(p).map(|bits| $crate::Attr::int(p.ctx, $crate::Type::$int, bits as i64)),
                print: |p, attr| Self::DEF.print_value(p, attr.as_i64(p.ctx).unwrap_or_default() as u64),
            };

            type Value<'a> = Self;

            fn read(ctx: &$crate::Context, attr: $crate::Attr) -> Option<Self> {
                Self::from_bits($crate::property::int_of(ctx, attr, $crate::Type::$int)? as u64)
            }

            fn write(ctx: &$crate::Context, value: Self) -> $crate::Attr {
                $crate::Attr::int(ctx, $crate::Type::$int, value.bits() as i64)
            }
        }
    };
    (@property $name:ident $attr:literal $separator:expr, $($keyword:literal $value:literal)*) => {
        $crate::enum_attr!(@def $name $attr, $separator, $($keyword $value)*);

        impl $crate::property::Property for $name {
            const KIND: $crate::property::PropertyKind = $crate::property::PropertyKind {
                description: concat!("a #", $attr, " attribute"),
                accepts: |ctx, attr| Self::read(ctx, attr).is_some(),
                storage: $crate::property::Storage::Attribute,
                starts: |p| p.at($crate::text::Token::Less),
                parse: |p| {
                    if !p.eat($crate::text::Token::Less) {
                        return p.attr();
                    }
                    let value = Self::DEF.parse_value(p)?;
                    p.expect($crate::text::Token::Greater)?;
                    Ok(p.ctx.intern_attr($crate::AttrData::Enum { def: Self::DEF, value }))
                },
                print: |p, attr| {
                    p.write("<");
                    Self::DEF.print_value(p, Self::read(p.ctx, attr).map_or(0, |value| value.bits()));
                    p.write(">");
                },
            };

            type Value<'a> = Self;

            #[inline]
            fn read(ctx: &$crate::Context, attr: $crate::Attr) -> Option<Self> {
                match attr.data(ctx) {
                    $crate::AttrData::Enum { def, value } if *def == Self::DEF => Self::from_bits(*value),
                    _ => None,
                }
            }

            fn write(ctx: &$crate::Context, value: Self) -> $crate::Attr {
                ctx.intern_attr($crate::AttrData::Enum { def: Self::DEF, value: value.bits() })
            }
        }
    };
}
