//! Printing attributes.

use super::aliases::{Aliased, Stem};
use super::{PrintLists, Printer};
use crate::number::{ApInt, Scalar};
use crate::{Attr, AttrData, NamedAttr, Signedness, Type};

/// When an attribute is followed by `: type`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeSuffix {
    Always,
    /// Not for `i64` integers and decimal `f64` floats, which is what a bare number reads as.
    UnlessDefault,
    Never,
}

impl Printer<'_> {
    /// Prints an attribute.
    pub fn attr(&mut self, attr: Attr) {
        self.attr_with_suffix(attr, TypeSuffix::Always);
    }

    /// Prints an attribute without its `: type`.
    pub fn attr_without_type(&mut self, attr: Attr) {
        self.attr_with_suffix(attr, TypeSuffix::Never);
    }

    /// Prints `{name = value, flag}`, in the given order.
    pub fn dictionary_entries(&mut self, entries: &[NamedAttr]) {
        self.delimited("{", entries, "}", |printer, &(name, value)| {
            printer.keyword_or_string(name.as_str(printer.ctx));
            if value != Attr::UNIT {
                printer.write(" = ");
                printer.attr(value);
            }
        });
    }

    /// Prints a number as it is spelled in a list of elements of type `ty`.
    pub fn scalar(&mut self, value: &Scalar, ty: Type) {
        match value {
            Scalar::Int(value) if value.width() == 1 => self.write(if value.is_zero() { "false" } else { "true" }),
            Scalar::Int(value) => self.integer_of_type(value, ty),
            Scalar::Float(value) => _ = value.write_literal(&mut self.out.plain),
        }
    }

    fn integer_of_type(&mut self, value: &ApInt, ty: Type) {
        value.write_decimal(ty.signedness(self.ctx) != Some(Signedness::Unsigned), &mut self.out.plain);
    }

    pub(super) fn attr_with_suffix(&mut self, attr: Attr, suffix: TypeSuffix) {
        let stem = match attr.data(self.ctx) {
            AttrData::AffineMap(_) => Some(Stem::Map),
            AttrData::IntegerSet(_) => Some(Stem::Set),
            AttrData::Location(_) => Some(Stem::Location),
            AttrData::Dialect { def, .. } => self
                .ctx
                .extension::<super::aliases::AliasedAttrs>()
                .filter(|aliased| aliased.0.contains(def))
                .map(|_| Stem::Dialect),
            AttrData::Distinct { value, .. } if *value != Attr::UNIT => Some(Stem::Distinct),
            _ => None,
        };
        if !stem.is_some_and(|stem| self.alias(Aliased::Attr(attr), stem)) {
            self.measured(|printer| printer.spell_attr(attr, suffix));
        }
    }

    pub(super) fn spell_attr(&mut self, attr: Attr, suffix: TypeSuffix) {
        let ctx = self.ctx;
        let mut has_default_type = false;
        match attr.data(ctx) {
            AttrData::Unit => self.write("unit"),
            AttrData::Integer { ty: Type::I1, .. } => {
                return self.write(if attr == Attr::TRUE { "true" } else { "false" });
            }
            AttrData::Integer { value, ty } => {
                self.integer_of_type(value, *ty);
                has_default_type = *ty == Type::I64;
            }
            AttrData::Float { value, ty } => {
                has_default_type = !value.write_literal(&mut self.out.plain) && *ty == Type::F64
            }
            AttrData::String { value, .. } => self.string(value.as_str(ctx)),
            AttrData::Bytes { value, .. } => self.string(value),
            AttrData::Type(ty) => self.ty(*ty),
            AttrData::Array(items) => {
                self.delimited("[", items, "]", |printer, &item| {
                    printer.attr_with_suffix(item, TypeSuffix::UnlessDefault)
                });
            }
            AttrData::Dictionary(entries) => self.dictionary_entries(entries),
            AttrData::SymbolRef(path) => {
                for (position, &name) in path.iter().enumerate() {
                    self.write(if position > 0 { "::" } else { "" });
                    self.symbol_name(name);
                }
            }
            AttrData::AffineMap(map) => write!(self, "affine_map<{map}>"),
            AttrData::IntegerSet(set) => write!(self, "affine_set<{set}>"),
            AttrData::Strided { strides, offset } => self.strided_layout(strides, *offset),
            AttrData::IntArray { element, values } => {
                let width = element.bit_width(ctx).unwrap_or(64);
                self.dense_array(*element, values.iter().map(|&value| ApInt::new(width, value).into()));
            }
            AttrData::ScalarArray { element, values } => self.dense_array(*element, values.iter().cloned()),
            AttrData::Dense { .. } | AttrData::DenseStrings { .. } | AttrData::Sparse { .. } => self.elements(attr),
            AttrData::DenseResource { resource, .. } => {
                self.builtin.resources.push(*resource);
                self.delimited("dense_resource<", [resource.name(ctx).as_str(ctx)], ">", Self::keyword_or_string);
            }
            AttrData::Distinct { id, value } => self.distinct(*id, *value),
            AttrData::Location(data) => self.spell_location(data),
            AttrData::Enum { def, value } => self.registered("#", def.name, |printer| {
                printer.delimited("<", [*value], ">", |printer, value| def.print_value(printer, value));
            }),
            AttrData::Dialect { def, params } => self.registered("#", def.name, |printer| (def.print)(printer, params)),
            AttrData::Opaque { dialect, body, .. } => self.opaque("#", dialect.as_str(ctx), body.as_str(ctx)),
        }
        let is_wanted = suffix == TypeSuffix::Always || (suffix == TypeSuffix::UnlessDefault && !has_default_type);
        if let Some(ty) = attr.ty(ctx).filter(|&ty| is_wanted && ty != Type::NONE) {
            self.write(" : ");
            self.ty(ty);
        }
    }

    fn strided_layout(&mut self, strides: &[i64], offset: i64) {
        self.delimited("strided<[", strides.iter().copied(), "]", Self::static_or_dynamic);
        if offset != 0 {
            self.write(", offset: ");
            self.static_or_dynamic(offset);
        }
        self.write(">");
    }

    fn dense_array(&mut self, element: Type, values: impl ExactSizeIterator<Item = Scalar>) {
        self.write("array<");
        self.ty(element);
        let opening = if values.len() > 0 { ": " } else { "" };
        self.delimited(opening, values, ">", |printer, value| printer.scalar(&value, element));
    }

    fn distinct(&mut self, id: u64, value: Attr) {
        let next = self.builtin.distinct_numbers.len();
        let number = *self.builtin.distinct_numbers.entry(id).or_insert(next);
        write!(self, "distinct[{number}]<");
        if value != Attr::UNIT {
            self.attr(value);
        }
        self.write(">");
    }
}
