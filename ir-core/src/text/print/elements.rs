//! Printing `dense` and `sparse` constants.

use super::Printer;
use crate::{Attr, AttrData, Elements, Type};

/// A constant of more numbers than this is printed in hexadecimal.
const MOST_DECIMAL_ELEMENTS: i64 = 100;

impl Printer<'_> {
    pub(super) fn elements(&mut self, attr: Attr) {
        let ctx = self.ctx;
        let count = |attr: Attr| attr.ty(ctx).and_then(|ty| ty.element_count(ctx)).unwrap_or(0) as u64;
        let is_elided = |attr: Attr| {
            self.options.elide_elements_above.is_some_and(|limit| count(attr) > limit && !attr.is_splat(ctx))
        };
        match *attr.data(ctx) {
            AttrData::Sparse { indices, values, .. } if !is_elided(indices) && !is_elided(values) => {
                self.write("sparse<");
                if count(indices) > 0 {
                    // One number for all coordinates would read back as one entry, too few for a list of values.
                    match indices.as_dense(ctx).zip(indices.ty(ctx)).filter(|_| !values.is_splat(ctx)) {
                        Some((all, ty)) => self.rows(ty, false, |printer, at| printer.element(all, at, Type::I64)),
                        None => self.element_data(indices, false),
                    }
                    self.write(", ");
                    self.element_data(values, true);
                }
            }
            AttrData::Dense { .. } | AttrData::DenseStrings { .. } if !is_elided(attr) => {
                self.write("dense<");
                self.element_data(attr, true);
            }
            _ => self.write("dense_resource<__elided__"),
        }
        self.write(">");
    }

    fn element_data(&mut self, attr: Attr, allow_hex: bool) {
        let ctx = self.ctx;
        match attr.data(ctx) {
            AttrData::DenseStrings { ty, values } => {
                self.rows(*ty, values.len() == 1, |printer, position| printer.string(&values[position]));
            }
            AttrData::Dense { ty, splat: false, .. }
                if allow_hex && ty.element_count(ctx) > Some(MOST_DECIMAL_ELEMENTS) =>
            {
                self.write("\"0x");
                attr.raw_dense_data(ctx).iter().for_each(|raw| self.hex(raw));
                self.write("\"");
            }
            AttrData::Dense { ty, splat, .. } => {
                let Some(numbers) = attr.as_dense(ctx) else { return };
                let element = ty.element(ctx);
                self.rows(*ty, *splat, |printer, position| printer.element(numbers, position, element));
            }
            _ => {}
        }
    }

    fn element(&mut self, numbers: Elements, position: usize, element: Type) {
        let (number, parts) = element.number_parts(self.ctx);
        if parts == 1 {
            return self.scalar(&numbers.get(position), number);
        }
        for (part, before) in ["(", ","].into_iter().enumerate() {
            self.write(before);
            self.scalar(&numbers.get(2 * position + part), number);
        }
        self.write(")");
    }

    /// Prints the elements in nested brackets, or the one element of a splat.
    fn rows(&mut self, ty: Type, splat: bool, mut element: impl FnMut(&mut Self, usize)) {
        if splat {
            return element(self, 0);
        }
        let shape = ty.shape(self.ctx);
        // How many rows begin at a position: as many end just before it.
        let rows_at = |position: i64| {
            let mut row_length = 1;
            let begins_row = |&&size: &&i64| {
                row_length *= size;
                position % row_length == 0
            };
            shape.iter().rev().take_while(begins_row).count()
        };
        for position in 0..ty.element_count(self.ctx).unwrap_or(0) {
            self.write(if position > 0 { ", " } else { "" });
            self.out.plain.extend(std::iter::repeat_n('[', rows_at(position)));
            element(self, position as usize);
            self.out.plain.extend(std::iter::repeat_n(']', rows_at(position + 1)));
        }
    }
}
