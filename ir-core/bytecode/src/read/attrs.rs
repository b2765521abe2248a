//! The builtin attributes and locations.

use purlin_ir::number::{ApInt, Float, Scalar};
use purlin_ir::{Attr, AttrData, Blob, Location, LocationData, Name, Result, Type, bail, ensure};

use super::{Cursor, Entries, item};
use crate::format::attr;

impl Entries<'_> {
    pub fn builtin_attr(&mut self, cursor: &mut Cursor) -> Result<Attr> {
        let (ctx, code) = (self.ctx, cursor.number()?);
        let data = match code {
            attr::UNIT => AttrData::Unit,
            attr::ARRAY => AttrData::Array(cursor.list(|it| self.attr(it))?),
            attr::DICTIONARY => {
                return Ok(Attr::dictionary(ctx, cursor.list::<_, Vec<_>>(|it| Ok((self.name(it)?, self.attr(it)?)))?));
            }
            attr::STRING | attr::TYPED_STRING => {
                let bytes = self.string(cursor.number()?)?;
                let ty =
                    (code == attr::TYPED_STRING).then(|| self.ty(cursor)).transpose()?.filter(|&ty| ty != Type::NONE);
                match str::from_utf8(bytes) {
                    Ok(text) => AttrData::String { value: ctx.name(text), ty },
                    Err(_) => AttrData::Bytes { value: bytes.to_vec(), ty },
                }
            }
            attr::FLAT_SYMBOL_REF => return Ok(Attr::symbol_ref(ctx, self.name(cursor)?)),
            attr::SYMBOL_REF => {
                let root = self.name(cursor)?;
                let nested: Vec<Name> = cursor.list(|it| match self.attr(it)?.as_symbol_ref(ctx) {
                    Some(&[name]) => Ok(name),
                    _ => bail!("it has a symbol reference with a part that is not a plain one"),
                })?;
                AttrData::SymbolRef([root].into_iter().chain(nested).collect())
            }
            attr::TYPE => AttrData::Type(self.ty(cursor)?),
            attr::INTEGER | attr::FLOAT => {
                let ty = self.ty(cursor)?;
                let Some(width) = ty.bit_width(ctx).filter(|_| ty.is_float(ctx) == (code == attr::FLOAT)) else {
                    bail!("it has a number of type {}", ty.display(ctx));
                };
                self.spend(width as usize / 64)?;
                return Ok(Attr::scalar(ctx, ty, self.number_of(ty, &bits(cursor, width)?)));
            }
            attr::DISTINCT => return Ok(ctx.new_distinct(self.attr(cursor)?)),
            attr::DENSE_ARRAY => self.dense_array(cursor)?,
            attr::DENSE_RESOURCE | attr::DENSE_NUMBERS | attr::DENSE_STRINGS | attr::SPARSE => {
                return self.elements(code, cursor);
            }
            _ => {
                let location = self.location_data(code, cursor)?;
                AttrData::Location(location)
            }
        };
        Ok(ctx.intern_attr(data))
    }

    fn name(&mut self, cursor: &mut Cursor) -> Result<Name> {
        self.attr(cursor)?.as_name(self.ctx).map_or_else(|| bail!("it has a name that is not a string of UTF-8"), Ok)
    }

    /// A number of an integer or float type from its lowest bytes, of which there are as many as the type needs.
    fn number_of(&self, ty: Type, bytes: &[u8]) -> Scalar {
        match ty.float_format(self.ctx) {
            Some(format) => Float::from_le_bytes(format, bytes).into(),
            None => ApInt::from_le_bytes(ty.bit_width(self.ctx).unwrap_or_default(), bytes).into(),
        }
    }

    fn dense_array(&mut self, cursor: &mut Cursor) -> Result<AttrData> {
        let (ctx, element, count, bytes) = (self.ctx, self.ty(cursor)?, cursor.number()?, cursor.sized()?.rest());
        let width = element
            .bit_width(ctx)
            .filter(|&width| element != Type::INDEX && (width == 1 || width > 0 && width % 8 == 0));
        let Some(width) = width else { bail!("it has an array of {}", element.display(ctx)) };
        let size = width.div_ceil(8) as usize;
        ensure!(
            count.checked_mul(size as u64) == Some(bytes.len() as u64),
            "it has an array whose size is not that of its data"
        );
        let numbers = bytes.chunks(size).map(|bytes| self.number_of(element, bytes));
        if element.is_float(ctx) || width > 64 {
            return Ok(AttrData::ScalarArray { element, values: numbers.collect() });
        }
        let value =
            |number: Scalar| number.to_bits().to_i64().map_or(0, |value| if width == 1 { value & 1 } else { value });
        Ok(AttrData::IntArray { element, values: numbers.map(value).collect() })
    }

    fn elements(&mut self, code: u64, cursor: &mut Cursor) -> Result<Attr> {
        let (ctx, ty) = (self.ctx, self.ty(cursor)?);
        ensure!(ty.is_shaped(ctx), "it has elements of type {}", ty.display(ctx));
        let data = match code {
            attr::DENSE_RESOURCE => {
                let resource = *item(&self.resources, cursor.number()?, "resource")?;
                return Ok(ctx.intern_attr(AttrData::DenseResource { ty, resource }));
            }
            attr::DENSE_NUMBERS => {
                return Attr::dense_from_raw(ctx, ty, Blob::shared(self.file.clone(), cursor.sized()?.range()));
            }
            attr::DENSE_STRINGS => {
                let count =
                    if cursor.number()? != 0 { 1 } else { cursor.bounded(ty.element_count(ctx).unwrap_or(0) as u64)? };
                let values = (0..count).map(|_| Ok(self.string(cursor.number()?)?.to_vec())).collect::<Result<_>>()?;
                ensure!(ty.has_static_shape(ctx), "it has elements of type {}", ty.display(ctx));
                AttrData::DenseStrings { ty, values }
            }
            _ => {
                let (indices, values) = (self.attr(cursor)?, self.attr(cursor)?);
                let has_values = matches!(values.data(ctx), AttrData::Dense { .. } | AttrData::DenseStrings { .. });
                let has_types = [(indices, Type::I64), (values, ty.element(ctx))]
                    .iter()
                    .all(|(part, element)| part.ty(ctx).is_some_and(|ty| ty.element(ctx) == *element));
                ensure!(
                    indices.as_dense(ctx).is_some() && has_values && has_types,
                    "it has a sparse constant of the wrong parts"
                );
                AttrData::Sparse { ty, indices, values }
            }
        };
        let elements = ctx.intern_attr(data);
        self.check(|printer| printer.attr(elements), |parser| parser.attr()).map(|()| elements)
    }

    fn location_data(&mut self, code: u64, cursor: &mut Cursor) -> Result<LocationData> {
        let coordinate = |cursor: &mut Cursor| cursor.number().map(|number| number as u32);
        Ok(match code {
            attr::UNKNOWN_LOCATION => LocationData::Unknown,
            attr::FILE_POINT => {
                let (file, line, column) = (self.name(cursor)?, coordinate(cursor)?, coordinate(cursor)?);
                LocationData::File { file, line, column, end_line: line, end_column: column }
            }
            attr::FILE_RANGE => {
                let file = self.name(cursor)?;
                let [line, column, end_line, end_column] = match cursor.list::<_, Vec<_>>(coordinate)?[..] {
                    [] => [0; 4],
                    [line] => [line, 0, line, 0],
                    [line, column] => [line, column, line, column],
                    [line, column, end_column] => [line, column, line, end_column],
                    [line, column, end_line, end_column] => [line, column, end_line, end_column],
                    _ => bail!("it has a range in a file with more than four numbers"),
                };
                LocationData::File { file, line, column, end_line, end_column }
            }
            attr::NAMED_LOCATION => LocationData::Named { name: self.name(cursor)?, child: self.location(cursor)? },
            attr::CALL_SITE => {
                LocationData::CallSite { callee: self.location(cursor)?, caller: self.location(cursor)? }
            }
            attr::FUSED | attr::FUSED_WITH_METADATA => {
                let parts: Vec<Location> = cursor.list(|it| self.location(it))?;
                let metadata = (code == attr::FUSED_WITH_METADATA).then(|| self.attr(cursor)).transpose()?;
                LocationData::Fused { metadata, parts: parts.into() }
            }
            _ => bail!("it has a builtin attribute of the unknown kind {code}"),
        })
    }
}

/// The little-endian bytes of a number: one byte, one word, or a list of words, by its width.
fn bits(cursor: &mut Cursor, width: u32) -> Result<Vec<u8>> {
    let words: Vec<i64> = match width {
        ..=8 => vec![cursor.byte()?.into()],
        9..=64 => vec![cursor.signed()?],
        _ => cursor.list(Cursor::signed)?,
    };
    let mut bytes: Vec<u8> = words.into_iter().flat_map(i64::to_le_bytes).collect();
    bytes.resize(width.div_ceil(8) as usize, 0);
    Ok(bytes)
}
