//! Printing the `{-# ... #-}` section.

use rustc_hash::FxHashSet;

use super::Printer;
use crate::{Name, ResourceData};

/// A value that a file's `external_resources` hold for some other tool.
#[derive(Clone, Debug)]
pub enum ExternalValue {
    /// `true` or `false`.
    Bool(bool),
    /// A string.
    String(Vec<u8>),
    /// Bytes in hexadecimal.
    Data(ResourceData),
}

/// Named groups of named values, which pass from the input to the output unchanged.
pub type ExternalResources = Vec<(Name, Vec<(Name, ExternalValue)>)>;

impl Printer<'_> {
    pub(super) fn resource_section(&mut self, external: &ExternalResources) {
        let (ctx, mut seen) = (self.ctx, FxHashSet::default());
        let used = self.builtin.resources.iter().filter(|&&resource| seen.insert(resource));
        let builtin =
            used.filter_map(|resource| Some((resource.name(ctx), ExternalValue::Data(resource.data(ctx)?.clone()))));
        let dialects = vec![(ctx.name("builtin"), builtin.collect())];
        let mut before_section = "\n{-#\n";
        for (section, groups) in [("dialect_resources", &dialects), ("external_resources", external)] {
            let groups: Vec<_> = groups.iter().filter(|(_, entries)| !entries.is_empty()).collect();
            if groups.is_empty() {
                continue;
            }
            write!(self, "{before_section}  {section}: {{");
            for (position, (group, entries)) in groups.into_iter().enumerate() {
                self.resource_key(position, "    ", *group);
                self.resource_group(entries);
            }
            self.write("\n  }");
            before_section = ",\n";
        }
        if before_section == ",\n" {
            self.write("\n#-}\n");
        }
    }

    fn resource_key(&mut self, position: usize, indent: &str, key: Name) {
        write!(self, "{}\n{indent}", if position > 0 { "," } else { "" });
        self.keyword_or_string(key.as_str(self.ctx));
        self.write(": ");
    }

    fn resource_group(&mut self, entries: &[(Name, ExternalValue)]) {
        self.write("{");
        for (position, (key, value)) in entries.iter().enumerate() {
            self.resource_key(position, "      ", *key);
            match value {
                ExternalValue::Bool(value) => write!(self, "{value}"),
                ExternalValue::String(bytes) => self.string(bytes),
                ExternalValue::Data(data) => {
                    write!(self, "\"0x{:08X}", data.alignment.swap_bytes());
                    self.hex(&data.bytes);
                    self.write("\"");
                }
            }
        }
        self.write("\n    }");
    }
}

impl crate::Ir {
    /// What the input held for other tools.
    pub fn external_resources(&self) -> &ExternalResources {
        &self.external_resources
    }
}

impl crate::Rewriter<'_> {
    /// Adds to what the output will hold for other tools.
    pub fn add_external_resources(&mut self, groups: ExternalResources) {
        self.ir.external_resources.extend(groups);
    }
}
