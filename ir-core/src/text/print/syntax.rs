//! Pieces of syntax that many ops' custom forms share.

use smallvec::SmallVec;

use super::{OpPrinter, PrintLists};
use crate::{NamedAttr, Op, PropertyDef, Value};

impl OpPrinter<'_> {
    /// Prints `%a, %b`.
    pub fn values(&mut self, values: &[Value]) {
        self.separated(values, |p, value| p.value(*value));
    }

    /// Prints the values' types, with commas between them.
    pub fn value_types(&mut self, values: &[Value]) {
        let ir = self.ir;
        self.types(values.iter().map(|value| value.ty(ir)));
    }

    /// Prints `%a, %b : t, u`; nothing if there is no value.
    pub fn typed_values(&mut self, values: &[Value]) {
        if !values.is_empty() {
            self.values(values);
            self.write(" : ");
            self.value_types(values);
        }
    }

    /// Prints `(%a = %x, %b = %y)`.
    pub fn assignments(&mut self, arguments: &[Value], values: &[Value]) {
        self.delimited("(", arguments.iter().zip(values), ")", |p, (argument, value)| {
            p.value(*argument);
            p.write(" = ");
            p.value(*value);
        });
    }

    /// Prints ` {a = 1}`; nothing if there is no entry.
    pub fn attr_entries(&mut self, entries: &[NamedAttr]) {
        if !entries.is_empty() {
            self.write(" ");
            self.dictionary_entries(entries);
        }
    }

    /// Prints ` {...}` with the op's attributes and properties, but for those named, the segment sizes and defaults.
    pub fn attr_dict(&mut self, op: Op, elided: &[&str]) {
        self.remaining_attrs(op, " ", elided, &[]);
    }

    /// Like [`OpPrinter::attr_dict`], as ` attributes {...}`.
    pub fn attr_dict_with_keyword(&mut self, op: Op, elided: &[&str]) {
        self.remaining_attrs(op, " attributes ", elided, &[]);
    }

    pub(super) fn remaining_attrs(&mut self, op: Op, prefix: &str, elided: &[&str], elided_slots: &[bool]) {
        let (ir, signature) = (self.ir, op.def(self.ir).signature);
        if signature.properties.is_empty() && op.discardable_attrs(ir).is_empty() {
            return;
        }
        let info = ir.kind_info(op.kind(ir));
        let mut entries = SmallVec::<[NamedAttr; 8]>::new();
        for (slot, (value, PropertyDef { name, .. })) in op.properties(ir).iter().zip(signature.properties).enumerate()
        {
            let hidden = elided_slots.get(slot) == Some(&true)
                || signature.segments_slot == Some(slot)
                || *value == info.defaults[slot];
            if let Some(value) = value.filter(|_| !hidden && !elided.contains(name)) {
                entries.push((info.property_names[slot], value));
            }
        }
        for entry in op.discardable_attrs(ir).iter().filter(|(name, _)| !elided.contains(&name.as_str(ir))) {
            entries.push(*entry);
        }
        if !entries.is_empty() {
            entries.sort_by_key(|(name, _)| name.as_str(ir));
            self.write(prefix);
            self.dictionary_entries(&entries);
        }
    }
}
