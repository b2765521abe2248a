//! Writing. The ops come first, and number what they refer to as they go; the tables follow from that.

mod entries;
mod ops;
mod output;

use std::hash::Hash;

use entries::AttrKey;
use indexmap::IndexSet;
pub use output::Bytecode;
use purlin_ir::text::ExternalValue;
use purlin_ir::{Ir, Name, Op, Resource, Type};
use rustc_hash::FxBuildHasher;

use crate::format::{MAGIC, resource, section, version};

/// A blob that asks for more is aligned to this, the largest size of a page, or a few bytes could ask for gigabytes.
const MOST_ALIGNMENT: u32 = 1 << 16;

/// Things that are numbered in the order of their first mention.
struct Table<T>(IndexSet<T, FxBuildHasher>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(IndexSet::default())
    }
}

impl<T: Hash + Eq> Table<T> {
    fn number(&mut self, item: T) -> usize {
        self.0.insert_full(item).0
    }
}

struct Tables<'a> {
    ir: &'a Ir,
    strings: Table<&'a [u8]>,
    dialects: Table<&'a str>,
    /// Each with whether it is registered.
    op_names: Table<(Name, bool)>,
    attrs: Table<AttrKey>,
    types: Table<Type>,
    resources: Table<Resource>,
    properties: Table<Vec<u8>>,
}

/// The bytecode of a verified op that uses no value from outside, such as a module.
pub fn write(ir: &Ir, root: Op) -> Bytecode {
    let (strings, dialects, op_names, attrs, types, resources, properties) = Default::default();
    let mut tables = Tables { ir, strings, dialects, op_names, attrs, types, resources, properties };
    let ops = ops::write_root(&mut tables, root);
    let (entry_sizes, entries) = tables.entries();
    let (resource_sizes, resources, alignment) = tables.resource_sections();
    let dialects = tables.dialect_section();

    let mut file = Bytecode::default();
    file.bytes(MAGIC);
    file.number(version::LATEST);
    file.terminated(concat!("Purlin ", env!("CARGO_PKG_VERSION")).as_bytes());
    file.section(section::DIALECTS, 1, dialects);
    file.section(section::ENTRY_SIZES, 1, entry_sizes);
    file.section(section::ENTRIES, 1, entries);
    file.section(section::OPS, 1, ops);
    file.section(section::RESOURCE_SIZES, 1, resource_sizes);
    file.section(section::RESOURCES, alignment, resources);
    file.section(section::STRINGS, 1, tables.string_section());
    file.section(section::PROPERTIES, 1, tables.property_section());
    file
}

impl<'a> Tables<'a> {
    fn string(&mut self, out: &mut Bytecode, bytes: &'a [u8]) {
        out.count(self.strings.number(bytes));
    }

    fn name(&mut self, out: &mut Bytecode, name: Name) {
        self.string(out, name.as_str(self.ir).as_bytes());
    }

    fn dialect_section(&mut self) -> Bytecode {
        let (ir, mut names, mut out) = (self.ir, Bytecode::default(), Bytecode::default());
        names.count(self.op_names.0.len());
        for &(name, is_registered) in &self.op_names.0 {
            let (dialect, rest) = name.as_str(ir).split_once('.').unwrap_or((name.as_str(ir), ""));
            names.count(self.dialects.number(dialect));
            names.count(1);
            names.flagged(self.strings.number(rest.as_bytes()), is_registered);
        }
        out.count(self.dialects.0.len());
        for dialect in &self.dialects.0 {
            out.flagged(self.strings.number(dialect.as_bytes()), false);
        }
        out.append(names);
        out
    }

    fn string_section(&self) -> Bytecode {
        let mut out = Bytecode::default();
        out.count(self.strings.0.len());
        self.strings.0.iter().rev().for_each(|string| out.count(string.len() + 1));
        self.strings.0.iter().for_each(|string| out.terminated(string));
        out
    }

    fn property_section(&self) -> Bytecode {
        let mut out = Bytecode::default();
        out.count(self.properties.0.len());
        for properties in &self.properties.0 {
            out.count(properties.len());
            out.bytes(properties);
        }
        out
    }

    /// The keys and sizes of the resources, their data, and the alignment that the data needs.
    fn resource_sections(&mut self) -> (Bytecode, Bytecode, usize) {
        let (ir, mut sizes, mut data, mut alignment) = (self.ir, Bytecode::default(), Bytecode::default(), 1);
        let mut blob = |data: &mut Bytecode, contents: &purlin_ir::ResourceData| {
            let own = contents.alignment.clamp(1, MOST_ALIGNMENT) as usize;
            alignment = alignment.max(own);
            data.count(own);
            data.count(contents.bytes.len());
            data.align(own);
            data.blob(&contents.bytes);
        };
        sizes.count(ir.external_resources().len());
        for (group, entries) in ir.external_resources() {
            self.name(&mut sizes, *group);
            sizes.count(entries.len());
            for (key, value) in entries {
                let start = data.size();
                let kind = match value {
                    ExternalValue::Bool(value) => (data.byte((*value).into()), resource::BOOL).1,
                    ExternalValue::String(bytes) => (self.string(&mut data, bytes), resource::STRING).1,
                    ExternalValue::Data(contents) => (blob(&mut data, contents), resource::BLOB).1,
                };
                self.name(&mut sizes, *key);
                sizes.count(data.size() - start);
                sizes.byte(kind);
            }
        }
        let used = std::mem::take(&mut self.resources).0;
        if !used.is_empty() {
            sizes.count(self.dialects.number("builtin"));
            sizes.count(used.len());
        }
        for resource in used {
            let start = data.size();
            resource.data(ir).into_iter().for_each(|contents| blob(&mut data, contents));
            self.name(&mut sizes, resource.name(ir));
            sizes.count(data.size() - start);
            sizes.byte(resource::BLOB);
        }
        (sizes, data, alignment)
    }
}
