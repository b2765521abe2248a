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
