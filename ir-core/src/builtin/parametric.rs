//! How a dialect adds types, attributes and enums of its own.

use smallvec::SmallVec;

use crate::text::{Parser, Printer, Token};
use crate::{Attr, Result};

/// The parameters of a dialect's type or attribute.
pub type Params = SmallVec<[Attr; 4]>;

/// Defines a dialect's type or attribute as a name and a list of attributes. Declare it as a `static`, or let
/// [`types!`](crate::types) write it.
#[derive(Debug)]
pub struct ParametricDef {
    /// The name with its dialect, such as `transform.op`.
    pub name: &'static str,
    /// Reads and checks what follows the name, angle brackets included.
    pub parse: fn(&mut Parser) -> Result<Params>,
    /// Prints what follows the name.
    pub print: fn(&mut Printer, &[Attr]),
}

impl ParametricDef {
    /// A type or attribute that is only a name.
    pub const fn plain(name: &'static str) -> Self {
        Self { name, parse: |_| Ok(Params::new()), print: |_, _| {} }
    }

    /// Names the definition in an error of its verifier.
    pub fn blame(&self, mut error: crate::Diagnostic) -> crate::Diagnostic {
        error.message = format!("'{}' {}", self.name, error.message);
        error
    }
}

/// Defines a dialect's enum. [`enum_attr!`](crate::enum_attr) writes one together with its Rust type.
#[derive(Debug)]
pub struct EnumDef {
    /// The name with its dialect, such as `arith.fastmath`.
    pub name: &'static str,
    /// Each keyword and its value. A set of flags prints the cases that cover it, in this order.
    pub cases: &'static [(&'static str, u64)],
    /// What a set of flags prints between its cases; `None` for an enum that has one case at a time.
    pub separator: Option<&'static str>,
}

impl EnumDef {
    /// Reads a case, or the cases of a set of flags. A case may be quoted.
    pub fn parse_value(&self, parser: &mut Parser) -> Result<u64> {
        let mut value = 0;
        loop {
            let word = parser.spelling().trim_matches('"');
            let Some((_, case)) = self.cases.iter().find(|(keyword, _)| *keyword == word) else {
                let keywords: Vec<_> = self.cases.iter().map(|(keyword, _)| *keyword).collect();
                return Err(parser.error(format!("expected one of {}, found {}", keywords.join(", "), parser.found())));
            };
            value |= case;
            parser.bump();
            if self.separator.is_none() || !(parser.eat(Token::Comma) || parser.eat(Token::Bar)) {
                return Ok(value);
            }
        }
    }

    /// Prints what [`EnumDef::parse_value`] reads.
    pub fn print_value(&self, printer: &mut Printer, value: u64) {
        if let Some((keyword, _)) = self.cases.iter().find(|(_, case)| *case == value) {
            return printer.write(keyword);
        }
        let mut left = value;
        for &(keyword, case) in self.cases {
            if case != 0 && left & case == case {
                printer.write(if left == value { "" } else { self.separator.unwrap_or_default() });
                printer.write(keyword);
                left &= !case;
            }
        }
    }
}

/// A definition is a `static`, so its address is its identity.
macro_rules! identified_by_address {
    ($($def:ty),*) => {$(
        impl PartialEq for $def {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $def {}

        impl std::hash::Hash for $def {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }
    )*};
}
pub(crate) use identified_by_address;

identified_by_address!(ParametricDef, EnumDef);
