//! Reading `#dialect.name<...>`, `#dialect<...>` and aliases, and the same after `!`.

use super::Parser;
use crate::text::Token;
use crate::{Attr, AttrData, Diagnostic, Name, Result, Type, TypeData};

/// What a `#name` or `!name` token starts.
enum Extended<'a> {
    Alias(&'a str),
    Opaque {
        dialect: Name,
        body: Name,
    },
    /// The parser stands after the name. `wrapped` is the form `#dialect<name ...>`.
    Registered {
        name: std::borrow::Cow<'a, str>,
        wrapped: bool,
    },
}

impl<'a> Parser<'a> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        let start = self.offset();
        let data = match self.extended()? {
            Extended::Alias(name) => return self.type_alias(name, start),
            Extended::Opaque { dialect, body } => TypeData::Opaque { dialect, body },
            Extended::Registered { name, wrapped } => {
                let def = self.ctx.find_type_def(&name).ok_or_else(|| self.unknown("type", &name, start))?;
                let params = self.part(def.parse)?;
                self.close_wrapper(wrapped)?;
                TypeData::Dialect { def, params }
            }
        };
        Ok(self.ctx.intern_type(data))
    }

    pub(super) fn dialect_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let start = self.offset();
        let data = match self.extended()? {
            Extended::Alias(name) => return self.attr_alias(name, start),
            Extended::Opaque { dialect, body } => {
                let ty = if self.eat(Token::Colon) { Some(self.part(Self::ty)?) } else { ty };
                AttrData::Opaque { dialect, body, ty: ty.filter(|&ty| ty != Type::NONE) }
            }
            Extended::Registered { name, wrapped } => {
                let data = self.registered_attr(&name, start)?;
                self.close_wrapper(wrapped)?;
                data
            }
        };
        Ok(self.ctx.intern_attr(data))
    }

    fn registered_attr(&mut self, name: &str, start: usize) -> Result<AttrData> {
        if let Some(def) = self.ctx.find_enum_def(name) {
            let bracketed = self.eat(Token::Less);
            let value = def.parse_value(self)?;
            self.close_wrapper(bracketed)?;
            return Ok(AttrData::Enum { def, value });
        }
        let def = self.ctx.find_attr_def(name).ok_or_else(|| self.unknown("attribute", name, start))?;
        Ok(AttrData::Dialect { def, params: self.part(def.parse)? })
    }

    fn close_wrapper(&mut self, is_open: bool) -> Result {
        if is_open { self.expect(Token::Greater).map(drop) } else { Ok(()) }
    }

    fn unknown(&self, kind: &str, name: &str, start: usize) -> Diagnostic {
        let (dialect, name) = name.split_once('.').unwrap_or((name, ""));
        Diagnostic::error(self.location_of(start), format!("the dialect '{dialect}' has no {kind} '{name}'"))
    }

    fn extended(&mut self) -> Result<Extended<'a>> {
        let (start, at) = (self.offset(), self.here());
        let token = self.bump();
        let has_body = self.at(Token::Less) && self.offset() == self.previous_end();
        let dot = token.bytes().position(|byte| byte == b'.');
        let (dialect, has_name) = (&token[1..dot.unwrap_or(token.len())], dot.is_some());
        if !has_name && !has_body {
            return Ok(Extended::Alias(token));
        }
        if self.ctx.has_dialect(dialect) {
            if has_name {
                return Ok(Extended::Registered { name: token[1..].into(), wrapped: false });
            }
            self.bump();
            let name = format!("{dialect}.{}", self.expect(Token::Word)?);
            return Ok(Extended::Registered { name: name.into(), wrapped: true });
        }
        if !crate::text::lexer::is_word(dialect) {
            return Err(Diagnostic::error(at, format!("'{dialect}' cannot be the name of a dialect")));
        }
        if !self.ctx.allow_unregistered_dialects && !crate::upstream::is_upstream_dialect(dialect) {
            let message =
                format!("'{token}' is of the unknown dialect '{dialect}'; --allow-unregistered-dialect lets it pass");
            return Err(Diagnostic::error(at, message));
        }
        if has_body {
            self.skip_balanced()?;
        }
        let body = &self.text[start + dialect.len() + 2..self.previous_end() - usize::from(!has_name)];
        Ok(Extended::Opaque { dialect: self.ctx.name(dialect), body: self.ctx.name(&body.replace("\r\n", "\n")) })
    }

    /// Skips from a `<` to its `>`. Brackets must nest, and strings and arrows are not looked into.
    fn skip_balanced(&mut self) -> Result {
        let (text, start) = (self.text.as_bytes(), self.offset());
        let (mut at, mut closers) = (start, Vec::new());
        while let Some(&byte) = text.get(at) {
            match byte {
                b'<' | b'[' | b'{' => closers.push(byte + 2),
                b'(' => closers.push(b')'),
                b'-' if text.get(at + 1) == Some(&b'>') => at += 1,
                b'>' | b']' | b'}' | b')' if closers.pop() != Some(byte) => break,
                b'"' => {
                    self.reset_to(at);
                    at += self.expect(Token::String)?.len() - 1;
                }
                _ => {}
            }
            at += 1;
            if closers.is_empty() {
                self.reset_to(at);
                return Ok(());
            }
        }
        Err(Diagnostic::error(self.location_of(start), "the brackets in this dialect's type or attribute do not match"))
    }
}
