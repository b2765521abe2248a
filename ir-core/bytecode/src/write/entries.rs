//! The tables of attributes and types. What has no builtin encoding is written as its text.

use purlin_ir::affine::AffineMap;
use purlin_ir::number::{ApInt, Scalar};
use purlin_ir::text::{PrintOptions, Printer};
use purlin_ir::{Attr, AttrData, Location, LocationData, Name, Type, TypeData};

use super::{Bytecode, Tables};
use crate::format::{FLOATS, attr, ty};

/// An entry of the table of attributes. Locations and names need not be interned as attributes to get one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum AttrKey {
    Attr(Attr),
    Location(Location),
    Name(Name),
}

/// The entries of one table: their data, and each one's dialect, size, and whether it has a builtin encoding.
#[derive(Default)]
struct Encoded {
    data: Bytecode,
    entries: Vec<(usize, usize, bool)>,
}

impl<'a> Tables<'a> {
    pub fn attr_number(&mut self, attr: Attr) -> usize {
        self.attrs.number(match attr.data(self.ir) {
            AttrData::String { value, ty: None } => AttrKey::Name(*value),
            _ => Location::from_attr(self.ir, attr).map_or(AttrKey::Attr(attr), AttrKey::Location),
        })
    }

    pub fn attr(&mut self, out: &mut Bytecode, attr: Attr) {
        out.count(self.attr_number(attr));
    }

    pub fn location(&mut self, out: &mut Bytecode, location: Location) {
        out.count(self.attrs.number(AttrKey::Location(location)));
    }

    pub fn ty(&mut self, out: &mut Bytecode, ty: Type) {
        out.count(self.types.number(ty));
    }

    fn name_attr(&mut self, out: &mut Bytecode, name: Name) {
        out.count(self.attrs.number(AttrKey::Name(name)));
    }

    /// The sizes of all entries, and their data. Encoding one may add others, which get their turn later.
    pub fn entries(&mut self) -> (Bytecode, Bytecode) {
        let (mut attrs, mut types) = (Encoded::default(), Encoded::default());
        loop {
            let (table, start, text_of);
            if let Some(&key) = self.attrs.0.get_index(attrs.entries.len()) {
                (start, table) = (attrs.data.size(), &mut attrs);
                text_of = self.encode_key(&mut table.data, key);
            } else if let Some(&ty) = self.types.0.get_index(types.entries.len()) {
                (start, table) = (types.data.size(), &mut types);
                text_of = self.encode_type(&mut table.data, ty);
            } else {
                break;
            }
            table.entries.push((
                self.dialects.number(text_of.unwrap_or("builtin")),
                table.data.size() - start,
                text_of.is_none(),
            ));
        }
        let mut sizes = Bytecode::default();
        sizes.count(attrs.entries.len());
        sizes.count(types.entries.len());
        for group in [&attrs, &types].iter().flat_map(|table| table.entries.chunk_by(|a, b| a.0 == b.0)) {
            sizes.count(group[0].0);
            sizes.list(group, |sizes, (_, size, is_custom)| sizes.flagged(size, is_custom));
        }
        attrs.data.append(types.data);
        (sizes, attrs.data)
    }

    /// Writes text, and returns the dialect that a name such as `arith.fastmath` belongs to.
    fn text(&self, out: &mut Bytecode, owner: &'a str, print: impl FnOnce(&mut Printer)) -> Option<&'a str> {
        let mut printer = Printer::new(self.ir, PrintOptions { local_scope: true, ..PrintOptions::default() });
        print(&mut printer);
        out.terminated(printer.into_text().to_string().as_bytes());
        owner.split('.').next()
    }

    /// Like the other `encode` functions, returns the dialect if the entry is written as text.
    fn encode_key(&mut self, out: &mut Bytecode, key: AttrKey) -> Option<&'a str> {
        match key {
            AttrKey::Attr(attr) => return self.encode_attr(out, attr),
            AttrKey::Location(location) => self.encode_location(out, location),
            AttrKey::Name(name) => self.encode_string(out, name.as_str(self.ir).as_bytes(), None),
        }
        None
    }

    fn encode_string(&mut self, out: &mut Bytecode, bytes: &'a [u8], ty: Option<Type>) {
        out.number(if ty.is_some() { attr::TYPED_STRING } else { attr::STRING });
        self.string(out, bytes);
        ty.into_iter().for_each(|ty| self.ty(out, ty));
    }

    fn encode_location(&mut self, out: &mut Bytecode, location: Location) {
        match location.data(self.ir) {
            LocationData::Unknown => out.number(attr::UNKNOWN_LOCATION),
            LocationData::File { file, line, column, end_line, end_column } => {
                let is_point = (line, column) == (end_line, end_column);
                out.number(if is_point { attr::FILE_POINT } else { attr::FILE_RANGE });
                self.name_attr(out, file);
                let write = |out: &mut Bytecode, number: u32| out.number(number.into());
                if is_point {
                    [line, column].into_iter().for_each(|number| write(out, number));
                } else if line == end_line {
                    out.list(&[line, column, end_column], write);
                } else {
                    out.list(&[line, column, end_line, end_column], write);
                }
            }
            LocationData::Named { name, child } => {
                out.number(attr::NAMED_LOCATION);
                self.name_attr(out, name);
                self.location(out, child);
            }
            LocationData::CallSite { callee, caller } => {
                out.number(attr::CALL_SITE);
                self.location(out, callee);
                self.location(out, caller);
            }
            LocationData::Fused { metadata, parts } => {
                out.number(if metadata.is_some() { attr::FUSED_WITH_METADATA } else { attr::FUSED });
                out.list(&parts, |out, part| self.location(out, part));
                metadata.into_iter().for_each(|metadata| self.attr(out, metadata));
            }
        }
    }

    fn encode_attr(&mut self, out: &mut Bytecode, whole: Attr) -> Option<&'a str> {
        let ir = self.ir;
        let typed = |tables: &mut Self, out: &mut Bytecode, code: u64, ty: &Type| {
            out.number(code);
            tables.ty(out, *ty);
        };
        match whole.data(ir) {
            AttrData::Unit => out.number(attr::UNIT),
            AttrData::Type(ty) => typed(self, out, attr::TYPE, ty),
            AttrData::Integer { value, ty } => {
                typed(self, out, attr::INTEGER, ty);
                write_bits(out, value);
            }
            AttrData::Float { value, ty } => {
                typed(self, out, attr::FLOAT, ty);
                write_bits(out, &Scalar::Float(*value).to_bits());
            }
            AttrData::String { value, ty } => self.encode_string(out, value.as_str(ir).as_bytes(), *ty),
            AttrData::Bytes { value, ty } => self.encode_string(out, value, *ty),
            AttrData::Array(items) => {
                out.number(attr::ARRAY);
                out.list(items, |out, item| self.attr(out, item));
            }
            AttrData::Dictionary(entries) => {
                out.number(attr::DICTIONARY);
                out.list(entries, |out, (name, value)| {
                    self.name_attr(out, name);
                    self.attr(out, value);
                });
            }
            AttrData::SymbolRef(path) => {
                out.number(if path.len() == 1 { attr::FLAT_SYMBOL_REF } else { attr::SYMBOL_REF });
                self.name_attr(out, path[0]);
                if path.len() > 1 {
                    out.list(&path[1..], |out, name| self.attr(out, Attr::symbol_ref(ir, name)));
                }
            }
            AttrData::IntArray { element, values } => {
                typed(self, out, attr::DENSE_ARRAY, element);
                let size = element.byte_size(ir).unwrap_or(0) as usize;
                out.count(values.len());
                out.count(values.len() * size);
                values.iter().for_each(|value| out.bytes(&value.to_le_bytes()[..size]));
            }
            AttrData::Dense { ty, .. } => {
                typed(self, out, attr::DENSE_NUMBERS, ty);
                let raw = whole.raw_dense_data(ir).expect("the attribute is dense");
                out.count(raw.len());
                out.blob(&raw);
            }
            AttrData::DenseResource { ty, resource } => {
                typed(self, out, attr::DENSE_RESOURCE, ty);
                out.count(self.resources.number(*resource));
            }
            AttrData::Distinct { value, .. } => {
                out.number(attr::DISTINCT);
                self.attr(out, *value);
            }
            data => {
                let owner = match data {
                    AttrData::Enum { def, .. } => def.name,
                    AttrData::Dialect { def, .. } => def.name,
                    AttrData::Opaque { dialect, .. } => dialect.as_str(ir),
                    _ => "builtin",
                };
                return self.text(out, owner, |printer| printer.attr(whole));
            }
        }
        None
    }

    fn encode_type(&mut self, out: &mut Bytecode, whole: Type) -> Option<&'a str> {
        let ir = self.ir;
        // Of two kinds of type, the second starts with an attribute that the first lacks.
        let mut start = |out: &mut Bytecode, codes: [u64; 2], attr: &Option<Attr>| {
            out.number(codes[usize::from(attr.is_some())]);
            attr.iter().for_each(|&attr| self.attr(out, attr));
        };
        match whole.data(ir) {
            TypeData::Index => out.number(ty::INDEX),
            TypeData::None => out.number(ty::NONE),
            TypeData::Integer { width, signedness } => {
                out.number(ty::INTEGER);
                out.number(u64::from(*width) << 2 | *signedness as u64);
            }
            TypeData::Float(format) => match FLOATS.iter().find(|(_, own)| own == format) {
                Some(&(code, _)) => out.number(code),
                None => return self.text(out, "builtin", |printer| printer.ty(whole)),
            },
            TypeData::Complex(part) => {
                out.number(ty::COMPLEX);
                self.ty(out, *part);
            }
            TypeData::Tuple(types) => {
                out.number(ty::TUPLE);
                out.list(types, |out, ty| self.ty(out, ty));
            }
            TypeData::Function { inputs, results } => {
                out.number(ty::FUNCTION);
                [inputs, results].into_iter().for_each(|types| out.list(types, |out, ty| self.ty(out, ty)));
            }
            TypeData::Vector { scalable, .. } if scalable.contains(&true) => {
                out.number(ty::SCALABLE_VECTOR);
                out.list(scalable, |out, flag| out.byte(flag.into()));
            }
            TypeData::Vector { .. } => out.number(ty::VECTOR),
            TypeData::Tensor { encoding, .. } => start(out, [ty::TENSOR, ty::ENCODED_TENSOR], encoding),
            TypeData::UnrankedTensor { .. } => out.number(ty::UNRANKED_TENSOR),
            TypeData::MemRef { space, .. } => start(out, [ty::MEMREF, ty::MEMREF_IN_SPACE], space),
            TypeData::UnrankedMemRef { space, .. } => {
                start(out, [ty::UNRANKED_MEMREF, ty::UNRANKED_MEMREF_IN_SPACE], space)
            }
            TypeData::Dialect { def, .. } => return self.text(out, def.name, |printer| printer.ty(whole)),
            TypeData::Opaque { dialect, .. } => return self.text(out, dialect.as_str(ir), |printer| printer.ty(whole)),
        }
        // The shaped types all end alike.
        if let Some(shape) = whole.ranked_shape(ir) {
            out.list(shape, Bytecode::signed);
        }
        if whole.is_shaped(ir) {
            self.ty(out, whole.element(ir));
        }
        if whole.is_memref(ir) && whole.is_ranked(ir) {
            self.attr(out, whole.layout(ir).unwrap_or_else(|| Attr::map(ir, AffineMap::identity(whole.rank(ir)))));
        }
        None
    }
}

/// One byte, one word, or a list of words, by the number's width.
fn write_bits(out: &mut Bytecode, value: &ApInt) {
    let mut bytes = Vec::new();
    value.write_le_bytes(&mut bytes);
    bytes.resize(8 * value.active_bits().div_ceil(64).max(1) as usize, 0);
    let words: Vec<i64> = bytes.as_chunks().0.iter().map(|word| i64::from_le_bytes(*word)).collect();
    match value.width() {
        ..=8 => out.byte(bytes[0]),
        9..=64 => out.signed(words[0]),
        _ => out.list(&words, Bytecode::signed),
    }
}
