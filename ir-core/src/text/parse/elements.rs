//! Reading `dense` and `sparse` constants.
//!
//! A constant's type follows its data, so the data is passed over once for its shape and read when the type is known.

use super::{ParseLists, Parser};
use crate::text::Token;
use crate::{Attr, AttrData, Blob, Diagnostic, Location, Result, Shape, Type};

/// The data of a constant, checked for syntax but not yet read.
struct Data<'a> {
    offset: usize,
    /// The sizes that the brackets imply; empty for a single element, which is a splat.
    shape: Shape,
    /// How many numbers or strings there are.
    items: usize,
    /// The data's text, if it is a single string. That may be bytes in hexadecimal.
    string: Option<&'a str>,
}

impl<'a> Parser<'a> {
    pub(super) fn dense_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let at = self.here();
        let data =
            self.angled(|parser| if parser.at(Token::Greater) { Ok(parser.no_data()) } else { parser.skip_data() })?;
        let ty = self.constant_type(ty, at)?;
        self.read_data(&data, ty, at)
    }

    pub(super) fn sparse_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let (ctx, at) = (self.ctx, self.here());
        let (indices, values) = self.angled(|parser| {
            if parser.at(Token::Greater) {
                return Ok((parser.no_data(), parser.no_data()));
            }
            let indices = parser.skip_data()?;
            parser.expect(Token::Comma)?;
            Ok((indices, parser.skip_data()?))
        })?;
        let ty = self.constant_type(ty, at)?;
        let shape = ty.shape(ctx);
        let rank = shape.len() as i64;
        let index_shape = match indices.shape[..] {
            [] => Shape::from_slice(&[indices.items.min(1) as i64, rank]),
            _ => indices.shape.clone(),
        };
        let entries = index_shape[0];
        if !(index_shape[1..] == [rank] || (index_shape.len() == 1 && rank == 1)) {
            return Err(Diagnostic::error(at, format!("each index of this sparse constant needs {rank} coordinates")));
        }
        if !values.shape.is_empty() && values.shape[..] != [entries] {
            return Err(Diagnostic::error(at, format!("expected a flat list of {entries} values, one for each index")));
        }
        let indices = self.read_data(&indices, Type::tensor(ctx, &index_shape, Type::I64), at)?;
        let values = self.read_data(&values, Type::tensor(ctx, &[entries], ty.element(ctx)), at)?;
        let coordinates = indices.as_dense(ctx).into_iter().flat_map(|indices| indices.iter());
        for (coordinate, &size) in coordinates.zip(shape.iter().cycle()) {
            let coordinate = coordinate.to_bits();
            if !coordinate.to_i64().is_some_and(|coordinate| (0..size).contains(&coordinate)) {
                return Err(Diagnostic::error(at, format!("the index {coordinate} is outside {}", ty.display(ctx))));
            }
        }
        Ok(ctx.intern_attr(AttrData::Sparse { ty, indices, values }))
    }

    fn constant_type(&mut self, given: Option<Type>, at: Location) -> Result<Type> {
        let ty = given.map_or_else(|| self.part(Self::colon_type), Ok)?;
        if ty.has_static_shape(self.ctx) {
            return Ok(ty);
        }
        let message =
            format!("a constant cannot have type {}, which is not a statically shaped type", ty.display(self.ctx));
        Err(Diagnostic::error(at, message))
    }

    fn no_data(&self) -> Data<'a> {
        Data { offset: self.offset(), shape: Shape::new(), items: 0, string: None }
    }

    fn skip_data(&mut self) -> Result<Data<'a>> {
        let mut data = Data { string: self.at(Token::String).then(|| self.spelling()), ..self.no_data() };
        data.shape = self.skip_rows(&mut data.items)?;
        data.shape.reverse();
        Ok(data)
    }

    /// Skips an element or a bracketed list, and gives its sizes, innermost first.
    fn skip_rows(&mut self, items: &mut usize) -> Result<Shape> {
        if !self.at(Token::LBracket) {
            self.skip_element(items)?;
            return Ok(Shape::new());
        }
        let (mut row_shape, mut rows) = (Shape::new(), 0);
        self.nested(|parser| {
            parser.delimited(Token::LBracket, |parser| {
                let shape = parser.skip_rows(items)?;
                if rows == 0 {
                    row_shape = shape;
                } else if shape != row_shape {
                    return Err(parser.error("the items of this list differ in shape"));
                }
                rows += 1;
                Ok(())
            })
        })?;
        row_shape.push(rows);
        Ok(row_shape)
    }

    fn skip_element(&mut self, items: &mut usize) -> Result {
        let is_complex = self.eat(Token::LParen);
        *items += 1 + usize::from(is_complex);
        if is_complex {
            self.literal()?;
            self.expect(Token::Comma)?;
            self.literal()?;
            self.expect(Token::RParen)?;
        } else if !self.eat(Token::String) {
            self.literal()?;
        }
        Ok(())
    }

    fn read_data(&mut self, data: &Data, ty: Type, at: Location) -> Result<Attr> {
        let ctx = self.ctx;
        let (number, parts) = ty.element(ctx).number_parts(ctx);
        let holds_numbers = number.bit_width(ctx).is_some();
        if let Some(literal) = data.string.filter(|_| holds_numbers) {
            let Some(raw) = self.hex_blob(data.offset, literal, 0) else {
                return Err(Diagnostic::error(
                    self.location_of(data.offset),
                    "expected \"0x\" and pairs of hex digits",
                ));
            };
            return Attr::dense_from_raw(ctx, ty, raw).map_err(|error| error.or_at(at));
        }
        if !data.shape.is_empty() && data.shape[..] != *ty.shape(ctx) {
            let message = format!("the data has shape {:?}, which is not that of {}", data.shape, ty.display(ctx));
            return Err(Diagnostic::error(at, message));
        }
        let is_splat = data.shape.is_empty() && data.items > 0;
        let count =
            if is_splat { 1 } else { crate::builtin::elements::saturating_count(ctx, ty).unwrap_or(0) as usize };
        let needed = count.saturating_mul(parts);
        if data.items != needed {
            let message = format!("expected {needed} numbers for {}, found {}", ty.display(ctx), data.items);
            return Err(Diagnostic::error(at, message));
        }
        if holds_numbers {
            // A few digits can stand for a number of megabytes.
            let size = needed.saturating_mul(number.byte_size(ctx).unwrap_or(0) as usize);
            let total = self.file_state().add_literal(size);
            self.check_expansion(total, "with their numbers at full width, the constants take")?;
            let mut bytes = Vec::new();
            self.reread(data, |parser| parser.scalar(number).map(|value| value.write_le_bytes(&mut bytes)))?;
            return Ok(Attr::dense_from_bytes(ctx, ty, bytes));
        }
        let mut values = Vec::new();
        self.reread(data, |parser| parser.string_bytes().map(|value| values.push(value.into_owned())))?;
        if values.iter().all(|value| *value == values[0]) {
            values.truncate(1);
        }
        Ok(ctx.intern_attr(AttrData::DenseStrings { ty, values }))
    }

    /// Goes back to the data, runs `read` at each item, and returns to where the parser was.
    fn reread(&mut self, data: &Data, mut read: impl FnMut(&mut Self) -> Result) -> Result {
        let resume = self.previous_end();
        self.reset_to(data.offset);
        for _ in 0..data.items {
            while matches!(
                self.peek(),
                Token::LBracket | Token::RBracket | Token::LParen | Token::RParen | Token::Comma
            ) {
                self.bump();
            }
            read(self)?;
        }
        self.reset_to(resume);
        Ok(())
    }

    /// The bytes, but for the first `skipped`, of the string literal `"0x..."` at an offset. They stay in the text.
    pub(super) fn hex_blob(&self, offset: usize, literal: &str, skipped: usize) -> Option<Blob> {
        let digits = literal.strip_prefix("\"0x")?.strip_suffix('"')?.get(2 * skipped..)?;
        let end = offset + literal.len() - 1;
        Blob::from_hex(self.source.shared_text(self.ctx), end - digits.len()..end)
    }
}
