//! Aliases such as `#map1`, numbered and ordered as MLIR does.
//!
//! MLIR walks the IR once to collect aliases and again to print. Here an alias gets a provisional number when it is
//! first printed. That is nearly always its final one, so one walk is enough; [`Printer::number_aliases`] tells when not.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Printer, Text};
use crate::text::ExternalResources;
use crate::{Attr, AttrData, Location, Type};

/// Something that may have an alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Aliased {
    Type(Type),
    Attr(Attr),
}

/// The stem of an alias. Definitions of equal depth are printed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stem {
    Tuple,
    Distinct,
    /// The name of a dialect's attribute, without the dialect.
    Dialect,
    Location,
    Map,
    Set,
}

const STEMS: [&str; 6] = ["!tuple", "#distinct", "#", "#loc", "#map", "#set"];

/// The attributes of dialects that get aliases.
#[derive(Default)]
pub(super) struct AliasedAttrs(pub Vec<&'static crate::ParametricDef>);

impl crate::Context {
    /// Has the printer give each use of a dialect's attribute an alias, named after the attribute.
    pub fn register_attr_alias(&mut self, def: &'static crate::ParametricDef) {
        self.extension_mut::<AliasedAttrs>().0.push(def);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Alias {
    of: Aliased,
    stem: Stem,
    number: u32,
    /// One more than the deepest part that holds an alias. Shallow definitions come first, so uses follow them.
    depth: u32,
    /// Whether only trailing locations use it, so that its definition can follow the ops.
    deferred: bool,
}

/// What printing something that has no alias yet does.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    /// It gets an alias.
    #[default]
    Collect,
    /// It gets an alias that is defined after the ops.
    CollectDeferred,
    /// It is spelled out, though it may get an alias later.
    Skip,
    /// It is spelled out.
    Numbered,
}

#[derive(Default)]
pub(super) struct Aliases {
    all: Vec<Alias>,
    positions: FxHashMap<Aliased, usize>,
    counts: [u32; STEMS.len()],
    skipped: FxHashSet<Aliased>,
    mode: Mode,
    /// The greatest depth among the parts printed so far of the current type or attribute.
    pub depth: u32,
    definitions: Text,
    /// Whether the names are left as holes in the text, for another printer to number.
    pub leaves_holes: bool,
}

impl Aliases {
    /// Whether something was spelled out that would have been an alias, had earlier text given it one.
    pub fn has_skipped(&self) -> bool {
        !self.skipped.is_empty()
    }

    /// The aliases in the order in which they were first needed.
    pub fn into_list(self) -> Vec<Alias> {
        self.all
    }

    /// Whether printing a type again would register nothing new, so that its text can be reused.
    pub fn is_repeatable(&self) -> bool {
        matches!(self.mode, Mode::Collect | Mode::Numbered)
    }
}

impl Printer<'_> {
    /// Prints one type or attribute with `spell`, and gives its depth among aliases.
    pub(super) fn measured(&mut self, spell: impl FnOnce(&mut Self)) -> u32 {
        let outer = mem::take(&mut self.builtin.aliases.depth);
        crate::with_stack(|| spell(self));
        let parts = self.builtin.aliases.depth;
        let depth = parts + u32::from(parts > 0);
        self.builtin.aliases.depth = outer.max(depth);
        depth
    }

    /// Runs `print` for the aliases that it registers, and drops its text.
    fn silently<T>(&mut self, print: impl FnOnce(&mut Self) -> T) -> T {
        let kept = mem::take(&mut self.out);
        let result = print(self);
        self.out = kept;
        result
    }

    fn in_mode(&mut self, mode: Mode, print: impl FnOnce(&mut Self)) {
        let outer = self.builtin.aliases.mode;
        self.builtin.aliases.mode = if outer == Mode::Collect { mode } else { outer };
        print(self);
        self.builtin.aliases.mode = outer;
    }

    /// Runs `print`, which uses the aliases that others register but registers none: MLIR does so for the properties
    /// of unregistered ops.
    pub(crate) fn without_new_aliases(&mut self, print: impl FnOnce(&mut Self)) {
        self.in_mode(Mode::Skip, print);
    }

    /// Runs `print`, whose aliases can be defined after the ops.
    pub(super) fn with_deferred_aliases(&mut self, print: impl FnOnce(&mut Self)) {
        self.in_mode(Mode::CollectDeferred, print);
    }

    /// Prints the alias of `of` and returns true, or returns false if it is to be spelled out.
    pub(super) fn alias(&mut self, of: Aliased, stem: Stem) -> bool {
        let Some(alias) = self.find_alias(of, stem) else { return false };
        self.builtin.aliases.depth = self.builtin.aliases.depth.max(alias.depth);
        if self.builtin.aliases.leaves_holes {
            self.out.holes.push((self.out.plain.len(), of));
        } else {
            self.alias_name(alias);
        }
        true
    }

    /// Registers an alias that another printer needed, as if this one had printed its text.
    pub(super) fn adopt_alias(&mut self, alias: Alias) {
        let mode = if alias.deferred { Mode::CollectDeferred } else { Mode::Collect };
        self.in_mode(mode, |printer| _ = printer.find_alias(alias.of, alias.stem));
    }

    /// Prints the name of a registered alias.
    pub(super) fn fill_hole(&mut self, of: Aliased) {
        self.alias_name(self.builtin.aliases.all[self.builtin.aliases.positions[&of]]);
    }

    fn alias_name(&mut self, alias: Alias) {
        self.write(STEMS[alias.stem as usize]);
        if let Aliased::Attr(attr) = alias.of
            && let AttrData::Dialect { def, .. } = attr.data(self.ctx)
        {
            self.write(def.name.rsplit('.').next().unwrap_or_default());
        }
        if alias.number > 0 {
            self.integer(alias.number);
        }
    }

    fn find_alias(&mut self, of: Aliased, stem: Stem) -> Option<Alias> {
        if self.options.local_scope {
            return None;
        }
        let aliases = &mut self.builtin.aliases;
        let deferred = aliases.mode == Mode::CollectDeferred;
        let position = match (aliases.positions.get(&of), aliases.mode) {
            (Some(&position), Mode::Collect) if aliases.all[position].deferred => position,
            (Some(&position), _) => return Some(aliases.all[position]),
            (None, Mode::Numbered) => return None,
            (None, Mode::Skip) => {
                aliases.skipped.insert(of);
                return None;
            }
            (None, _) => {
                aliases.positions.insert(of, aliases.all.len());
                aliases.all.push(Alias { of, stem, number: aliases.counts[stem as usize], depth: 1, deferred });
                aliases.counts[stem as usize] += 1;
                aliases.all.len() - 1
            }
        };
        let depth = self.silently(|printer| printer.measured(|printer| printer.spell_aliased(of))).max(1);
        let alias = &mut self.builtin.aliases.all[position];
        (alias.depth, alias.deferred) = (depth, deferred);
        Some(*alias)
    }

    fn spell_aliased(&mut self, of: Aliased) {
        match of {
            Aliased::Type(ty) => self.spell_type(ty),
            Aliased::Attr(attr) => self.spell_attr(attr, super::attrs::TypeSuffix::Always),
        }
    }

    fn is_collecting(&self) -> bool {
        !self.options.local_scope && self.builtin.aliases.mode != Mode::Numbered
    }

    /// Registers the aliases in a type, and prints nothing.
    pub(crate) fn note_type(&mut self, ty: Type) {
        if self.is_collecting() && !self.builtin.type_texts.contains_key(&ty) {
            self.silently(|printer| printer.ty(ty));
        }
    }

    /// Registers the aliases in an attribute, and prints nothing.
    pub(crate) fn note_attr(&mut self, attr: Attr) {
        match attr.data(self.ctx) {
            _ if !self.is_collecting() => {}
            AttrData::Unit | AttrData::Integer { .. } | AttrData::Float { .. } | AttrData::IntArray { .. } => {}
            AttrData::Dense { ty, .. } | AttrData::DenseResource { ty, .. } | AttrData::Type(ty) => self.note_type(*ty),
            _ => self.silently(|printer| printer.attr(attr)),
        }
    }

    /// Registers the aliases of an op's location, and prints nothing.
    pub(crate) fn note_location(&mut self, location: Location) {
        if self.is_collecting() {
            self.silently(|printer| printer.trailing_location(location));
        }
    }

    /// Gives the aliases their final numbers. If that outdates what was printed, drops it and returns true.
    pub(crate) fn number_aliases(&mut self, incomplete: bool) -> bool {
        let state = &mut self.builtin;
        let aliases = &mut state.aliases;
        aliases.mode = Mode::Numbered;
        aliases.all.sort_by_key(|alias| (alias.depth, alias.stem));
        aliases.counts = Default::default();
        // `distinct` attributes are numbered as they appear, and definitions come first.
        let mut outdated = incomplete || !aliases.all.is_empty() && !state.distinct_numbers.is_empty();
        for (position, alias) in aliases.all.iter_mut().enumerate() {
            let number = aliases.counts[alias.stem as usize];
            aliases.counts[alias.stem as usize] += 1;
            outdated |= mem::replace(&mut alias.number, number) != number || aliases.skipped.contains(&alias.of);
            aliases.positions.insert(alias.of, position);
        }
        if outdated {
            state.type_texts.clear();
            state.distinct_numbers.clear();
            state.resources.clear();
            self.out.plain.clear();
            self.out.shared.clear();
        }
        self.builtin.aliases.definitions = self.silently(|printer| {
            printer.alias_definitions(false);
            mem::take(&mut printer.out)
        });
        outdated
    }

    fn alias_definitions(&mut self, deferred: bool) {
        for position in 0..self.builtin.aliases.all.len() {
            let alias = self.builtin.aliases.all[position];
            if alias.deferred == deferred {
                self.alias_name(alias);
                self.write(" = ");
                self.spell_aliased(alias.of);
                self.write("\n");
            }
        }
    }

    /// The printed ops, which end in a newline, between their alias definitions and their resources.
    pub(crate) fn finish(mut self, external: &ExternalResources) -> Text {
        if !self.options.local_scope {
            self.alias_definitions(true);
            self.resource_section(external);
            self.out.prepend(self.builtin.aliases.definitions);
        }
        self.out
    }
}
