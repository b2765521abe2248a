//! Reading `dense_resource` and the `{-# ... #-}` section that holds its data.

use super::{ParseLists, Parser};
use crate::text::{ExternalResources, ExternalValue, Token};
use crate::{Attr, AttrData, Diagnostic, Location, Name, Resource, ResourceData, Result, Type};

impl Parser<'_> {
    fn resource(&mut self, name: Name) -> Resource {
        *self.file_state().resources.entry(name).or_insert_with(|| self.ctx.new_resource(name))
    }

    pub(super) fn resource_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let name = self.angled(Self::keyword_or_string)?;
        let at = self.here();
        let ty = ty.map_or_else(|| self.part(Self::colon_type), Ok)?;
        if !ty.is_shaped(self.ctx) {
            return Err(Diagnostic::error(at, format!("a resource needs a shaped type, not {}", ty.display(self.ctx))));
        }
        Ok(self.ctx.intern_attr(AttrData::DenseResource { ty, resource: self.resource(name) }))
    }

    /// The `external_resources` that were read so far.
    pub(crate) fn take_external_resources(&mut self) -> ExternalResources {
        std::mem::take(&mut self.builtin.external_resources)
    }

    /// Reads `{-# section: {...}, ... #-}`.
    pub(crate) fn file_metadata(&mut self) -> Result {
        self.expect(Token::MetadataBegin)?;
        if !self.at(Token::MetadataEnd) {
            self.separated(Self::metadata_section)?;
        }
        self.expect(Token::MetadataEnd).map(drop)
    }

    fn metadata_section(&mut self) -> Result {
        let at = self.here();
        let section = self.expect(Token::Word)?;
        self.expect(Token::Colon)?;
        match section {
            "dialect_resources" => self.entries(Self::dialect_resources),
            "external_resources" => self.entries(Self::external_resources),
            _ => Err(Diagnostic::error(
                at,
                format!("expected 'dialect_resources' or 'external_resources', found '{section}'"),
            )),
        }
    }

    /// Reads `{key: ..., key: ...}`, with `value` for what follows each colon.
    fn entries(&mut self, mut value: impl FnMut(&mut Self, Name, Location) -> Result) -> Result {
        self.delimited(Token::LBrace, |parser| {
            let at = parser.here();
            let key = parser.keyword_or_string().map_err(|error| Diagnostic::error(at, &error.message))?;
            parser.expect(Token::Colon)?;
            value(parser, key, at)
        })
    }

    fn dialect_resources(&mut self, dialect: Name, _: Location) -> Result {
        let dialect = dialect.as_str(self.ctx);
        self.entries(|parser, key, key_at| {
            if dialect != "builtin" {
                return Err(Diagnostic::error(
                    key_at,
                    format!("only the builtin dialect has resources, not '{dialect}'"),
                ));
            }
            let data = parser.resource_data()?;
            if parser.resource(key).set_data(parser.ctx, data) {
                return Ok(());
            }
            Err(Diagnostic::error(key_at, format!("the resource '{}' is given twice", key.as_str(parser.ctx))))
        })
    }

    /// Reads a hexadecimal string whose first four bytes are the alignment.
    fn resource_data(&mut self) -> Result<ResourceData> {
        let literal = self.spelling();
        let bytes = self.hex_blob(self.offset(), literal, 4);
        let bytes = bytes
            .ok_or_else(|| self.expected("a string of \"0x\", four bytes of alignment and the data, in hex digits"))?;
        let digits = literal.get(3..11).filter(|digits| !digits.starts_with('+'));
        let alignment = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(u32::swap_bytes);
        let Some(alignment) = alignment.filter(|alignment| alignment.count_ones() <= 1) else {
            return Err(self.error("a resource starts with its alignment: a power of two in four bytes"));
        };
        self.bump();
        Ok(ResourceData { alignment, bytes })
    }

    fn external_resources(&mut self, group: Name, _: Location) -> Result {
        let mut entries = Vec::new();
        self.entries(|parser, key, _| {
            let value = match parser.spelling() {
                "true" | "false" => ExternalValue::Bool(parser.bump() == "true"),
                text if text.starts_with("\"0x") => ExternalValue::Data(parser.resource_data()?),
                _ => ExternalValue::String(parser.string_bytes()?.into_owned()),
            };
            entries.push((key, value));
            Ok(())
        })?;
        self.builtin.external_resources.push((group, entries));
        Ok(())
    }
}
