//! Reading attributes.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{ParseLists, Parser};
use crate::number::Scalar;
use crate::text::Token;
use crate::{Attr, AttrData, DYNAMIC, Diagnostic, NamedAttr, Result, Shape, Type, TypeData};

impl Parser<'_> {
    /// Reads an attribute.
    pub fn attr(&mut self) -> Result<Attr> {
        self.optional_attr()?.ok_or_else(|| self.expected("an attribute"))
    }

    /// Reads an attribute whose `: type` is left out because it is `ty`.
    pub fn attr_with_type(&mut self, ty: Type) -> Result<Attr> {
        self.attr_of(Some(ty))?.ok_or_else(|| self.expected("an attribute"))
    }

    /// Reads an attribute if one starts here.
    pub fn optional_attr(&mut self) -> Result<Option<Attr>> {
        self.attr_of(None)
    }

    fn attr_of(&mut self, ty: Option<Type>) -> Result<Option<Attr>> {
        let ctx = self.ctx;
        Ok(Some(match (self.peek(), self.spelling()) {
            (Token::Integer | Token::Float | Token::Minus, _) => self.number_attr(ty)?,
            (Token::HashName, _) => self.dialect_attr(ty)?,
            (Token::String, _) => self.string_attr(ty)?,
            (Token::SymbolName, _) => self.symbol_ref()?,
            (Token::LBrace, _) => self.read_once(
                *b"{}",
                |state| &mut state.dictionaries,
                |parser| Ok(Attr::dictionary(ctx, parser.dictionary_entries()?)),
            )?,
            (Token::LBracket, _) => {
                ctx.intern_attr(AttrData::Array(self.part(|parser| parser.list(Token::LBracket, Self::attr))?))
            }
            (Token::Word, "true" | "false") => Attr::bool(self.bump() == "true"),
            (Token::Word, "unit") => {
                self.bump();
                Attr::UNIT
            }
            (Token::Word, "affine_map") => Attr::map(ctx, self.angled(Self::affine_map)?),
            (Token::Word, "affine_set") => Attr::set(ctx, self.angled(Self::integer_set)?),
            (Token::Word, "strided") => self.angled(Self::strided_layout)?,
            (Token::Word, "array") => self.angled(Self::dense_array)?,
            (Token::Word, "dense") => self.dense_attr(ty)?,
            (Token::Word, "dense_resource") => self.resource_attr(ty)?,
            (Token::Word, "sparse") => self.sparse_attr(ty)?,
            (Token::Word, "distinct") => self.distinct_attr()?,
            (Token::Word, "loc") => self.location()?.to_attr(ctx),
            _ => return Ok(self.optional_ty()?.map(|ty| Attr::of_type(ctx, ty))),
        }))
    }

    /// Reads `keyword<...>`, with `body` for the inside.
    pub(super) fn angled<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.bump();
        self.expect(Token::Less)?;
        let inside = body(self)?;
        self.expect(Token::Greater)?;
        Ok(inside)
    }

    /// The given type, or else the one after a colon.
    fn attr_type(&mut self, given: Option<Type>) -> Result<Option<Type>> {
        if given.is_none() && self.eat(Token::Colon) { self.part(Self::ty).map(Some) } else { Ok(given) }
    }

    fn number_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let literal = self.literal()?;
        let ty = self.attr_type(ty)?.unwrap_or(if literal.token == Token::Float { Type::F64 } else { Type::I64 });
        Ok(Attr::scalar(self.ctx, ty, self.literal_value(literal, ty)?))
    }

    fn string_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let bytes = self.string_bytes()?;
        let ty = self.attr_type(ty)?.filter(|&ty| ty != Type::NONE);
        Ok(self.ctx.intern_attr(match str::from_utf8(&bytes) {
            Ok(text) => AttrData::String { value: self.ctx.name(text), ty },
            Err(_) => AttrData::Bytes { value: bytes.into_owned(), ty },
        }))
    }

    /// Reads `@root::@nested`.
    pub fn symbol_ref(&mut self) -> Result<Attr> {
        let mut path = SmallVec::from_slice(&[self.symbol_name()?]);
        while self.text[self.offset()..].starts_with("::") {
            self.reset_to(self.offset() + 2);
            path.push(self.symbol_name()?);
        }
        Ok(self.ctx.intern_attr(AttrData::SymbolRef(path)))
    }

    /// Reads `{name = value, flag}` and gives the entries in the order of the text.
    pub fn dictionary_entries(&mut self) -> Result<Vec<NamedAttr>> {
        /// Up to this many entries, searching them is quicker than hashing.
        const FEW: usize = 16;
        let (mut entries, mut later_names) = (Vec::<NamedAttr>::new(), FxHashSet::default());
        self.delimited(Token::LBrace, |parser| {
            let at = parser.here();
            let name = parser.keyword_or_string()?;
            let text = name.as_str(parser.ctx);
            if text.is_empty() {
                return Err(Diagnostic::error(at, "the name of an attribute cannot be empty"));
            }
            let is_among_first = entries.iter().take(FEW).any(|(other, _)| *other == name);
            if is_among_first || (entries.len() >= FEW && !later_names.insert(name)) {
                return Err(Diagnostic::error(at, format!("this dictionary already has an entry '{text}'")));
            }
            entries.push((name, if parser.eat(Token::Equal) { parser.part(Self::attr)? } else { Attr::UNIT }));
            Ok(())
        })?;
        Ok(entries)
    }

    fn static_or_dynamic(&mut self) -> Result<i64> {
        match self.peek() {
            Token::Integer | Token::Minus => match (self.here(), self.integer()?) {
                (at, DYNAMIC) => Err(Diagnostic::error(at, "this number is too far below zero")),
                (_, number) => Ok(number),
            },
            _ if self.eat(Token::Question) => Ok(DYNAMIC),
            _ => Err(self.expected("an integer or '?'")),
        }
    }

    fn strided_layout(&mut self) -> Result<Attr> {
        let strides: Shape = self.list(Token::LBracket, Self::static_or_dynamic)?;
        let mut offset = 0;
        if self.eat(Token::Comma) {
            self.expect_keyword("offset")?;
            self.expect(Token::Colon)?;
            offset = self.static_or_dynamic()?;
        }
        Ok(Attr::strided(self.ctx, &strides, offset))
    }

    fn dense_array(&mut self) -> Result<Attr> {
        let at = self.here();
        let element = self.part(Self::ty)?;
        let width = match element.data(self.ctx) {
            TypeData::Index => None,
            _ => element.bit_width(self.ctx).filter(|&width| width == 1 || (width > 0 && width % 8 == 0)),
        };
        let Some(width) = width else {
            let found = element.display(self.ctx);
            return Err(Diagnostic::error(
                at,
                format!("an array holds i1, or integers or floats of whole bytes, not {found}"),
            ));
        };
        let mut values = Vec::new();
        if !self.at(Token::Greater) {
            self.expect(Token::Colon)?;
            self.separated(|parser| match parser.peek() {
                Token::Integer if width == 1 => Err(parser.expected("'true' or 'false'")),
                _ => parser.scalar(element).map(|value| values.push(value)),
            })?;
        }
        if element.is_float(self.ctx) || width > 64 {
            return Ok(self.ctx.intern_attr(AttrData::ScalarArray { element, values }));
        }
        let signed = values.iter().filter_map(Scalar::as_int).filter_map(|value| value.to_i64());
        let values = signed.map(|value| if width == 1 { -value } else { value }).collect();
        Ok(self.ctx.intern_attr(AttrData::IntArray { element, values }))
    }

    fn distinct_attr(&mut self) -> Result<Attr> {
        let (ctx, at) = (self.ctx, self.here());
        self.bump();
        self.expect(Token::LBracket)?;
        let id = self.unsigned()?;
        self.expect(Token::RBracket)?;
        self.expect(Token::Less)?;
        let value = if self.at(Token::Greater) { Attr::UNIT } else { self.part(Self::attr)? };
        self.expect(Token::Greater)?;
        let distinct = *self.file_state().distinct.entry(id).or_insert_with(|| ctx.new_distinct(value));
        match distinct.data(ctx) {
            AttrData::Distinct { value: earlier, .. } if *earlier != value => {
                Err(Diagnostic::error(at, format!("distinct[{id}] already stands for {}", earlier.display(ctx))))
            }
            _ => Ok(distinct),
        }
    }
}
