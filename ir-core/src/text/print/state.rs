//! What the printer remembers between types and attributes.

use rustc_hash::FxHashMap;

use super::aliases::Aliases;
use crate::{Resource, Type};

#[derive(Default)]
pub(crate) struct BuiltinState {
    pub(super) aliases: Aliases,
    /// The text of each type printed so far, and its depth among aliases.
    pub(super) type_texts: FxHashMap<Type, (Box<str>, u32)>,
    /// The named types whose bodies the outermost one has spelled so far. Until it ends, no type's text can be reused.
    pub(crate) named_types: rustc_hash::FxHashSet<Type>,
    /// The number that each `distinct` attribute prints with.
    pub(super) distinct_numbers: FxHashMap<u64, usize>,
    /// The resources that the text names, in order and with repeats.
    pub(super) resources: Vec<Resource>,
}

impl BuiltinState {
    /// Whether the text so far has an alias, a resource or a `distinct` number, which depend on all text before them.
    pub(super) fn has_numbered_anything(&self) -> bool {
        !(self.aliases.is_empty() && self.distinct_numbers.is_empty() && self.resources.is_empty())
    }
}
