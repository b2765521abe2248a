//! Reading locations.

use super::{ParseLists, Parser};
use crate::text::Token;
use crate::{Attr, Diagnostic, Location, LocationData, Result};

/// The `loc(...)` after an op or a block argument.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TrailingLocation {
    Known(Location),
    /// `loc(#name)` before `#name` is defined: the offset of the name.
    Deferred(usize),
}

impl Parser<'_> {
    /// Reads `loc(...)`.
    pub fn location(&mut self) -> Result<Location> {
        self.expect_keyword("loc")?;
        self.parenthesized(Self::bare_location)
    }

    /// Reads `loc(...)`, which may name an alias that the file defines later.
    pub(crate) fn trailing_location(&mut self) -> Result<TrailingLocation> {
        self.expect_keyword("loc")?;
        self.parenthesized(|parser| {
            let (name, offset) = (parser.spelling(), parser.offset());
            if parser.at(Token::HashName) && !parser.builtin.aliases.attrs.contains_key(name) && !name.contains('.') {
                parser.bump();
                return Ok(TrailingLocation::Deferred(offset));
            }
            parser.bare_location().map(TrailingLocation::Known)
        })
    }

    /// Passes over a `loc(...)` that belongs to nothing, such as that of a declaration's argument.
    pub fn skip_location(&mut self) -> Result {
        self.trailing_location().map(drop)
    }

    /// The location, once all aliases are defined.
    pub(crate) fn resolve_location(&mut self, location: TrailingLocation) -> Result<Location> {
        match location {
            TrailingLocation::Known(location) => Ok(location),
            TrailingLocation::Deferred(offset) => {
                let (_, _, end) = crate::text::lexer::next_token(self.text, offset);
                let attr = self.attr_alias(&self.text[offset..end], offset)?;
                self.as_location(attr, offset)
            }
        }
    }

    fn as_location(&self, attr: Attr, offset: usize) -> Result<Location> {
        Location::from_attr(self.ctx, attr).ok_or_else(|| {
            Diagnostic::error(
                self.location_of(offset),
                format!("expected a location, found {}", attr.display(self.ctx)),
            )
        })
    }

    fn parenthesized<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Token::LParen)?;
        let inside = body(self)?;
        self.expect(Token::RParen)?;
        Ok(inside)
    }

    fn bare_location(&mut self) -> Result<Location> {
        let offset = self.offset();
        match self.peek() {
            Token::HashName => self.attr().and_then(|attr| self.as_location(attr, offset)),
            Token::String => self.file_or_named_location(),
            _ if self.eat_keyword("unknown") => Ok(Location::UNKNOWN),
            _ if self.at_keyword("callsite") => self.read_once(*b"()", |state| &mut state.locations, Self::call_site),
            _ if self.eat_keyword("fused") => self.part(Self::fused_location),
            _ => Err(self.expected("a location")),
        }
    }

    fn call_site(&mut self) -> Result<Location> {
        let ends = |parser: &mut Self| {
            let callee = parser.bare_location()?;
            parser.expect_keyword("at")?;
            Ok(LocationData::CallSite { callee, caller: parser.bare_location()? })
        };
        self.bump();
        self.part(|parser| parser.parenthesized(ends)).map(|data| Location::new(self.ctx, data))
    }

    fn fused_location(&mut self) -> Result<Location> {
        let mut metadata = None;
        if self.eat(Token::Less) {
            metadata = Some(self.attr()?);
            self.expect(Token::Greater)?;
        }
        let parts: Vec<Location> = self.list(Token::LBracket, Self::bare_location)?;
        Ok(Location::fused(self.ctx, parts, metadata))
    }

    fn line_or_column(&mut self) -> Result<u32> {
        let at = self.here();
        self.unsigned()?.try_into().map_err(|_| Diagnostic::error(at, "a line or column must fit in 32 bits"))
    }

    fn file_or_named_location(&mut self) -> Result<Location> {
        let name = self.string()?;
        if !self.eat(Token::Colon) {
            let child = match self.peek() {
                Token::LParen => self.part(|parser| parser.parenthesized(Self::bare_location))?,
                _ => Location::UNKNOWN,
            };
            return Ok(Location::new(self.ctx, LocationData::Named { name, child }));
        }
        let line = self.line_or_column()?;
        let column = if self.eat(Token::Colon) { self.line_or_column()? } else { 0 };
        let (mut end_line, mut end_column) = (line, column);
        if self.eat_keyword("to") {
            if self.at(Token::Integer) {
                end_line = self.line_or_column()?;
            }
            self.expect(Token::Colon)?;
            end_column = self.line_or_column()?;
        }
        Ok(Location::new(self.ctx, LocationData::File { file: name, line, column, end_line, end_column }))
    }
}
