//! Accesses in groups, of which most pairs are apart without a look at them.

use purlin_dataflow::{Origin, Origins};
use purlin_ir::{Ir, Value};
use rustc_hash::FxHashMap;

/// A group for each origin, in the order in which they were first met.
pub(crate) struct ByOrigin<T> {
    pub(crate) groups: Vec<(Origin, T)>,
    positions: FxHashMap<Origin, usize>,
    vague: Vec<usize>,
}

impl<T: Default> ByOrigin<T> {
    pub(crate) fn new() -> Self {
        Self { groups: Vec::new(), positions: FxHashMap::default(), vague: Vec::new() }
    }

    pub(crate) fn group_of(&mut self, ir: &Ir, origins: &mut Origins, buffer: Value) -> &mut T {
        let origin = origins.origin(ir, buffer);
        let position = *self.positions.entry(origin).or_insert_with(|| {
            self.vague.extend(origins.is_vague(origin).then_some(self.groups.len()));
            self.groups.push((origin, T::default()));
            self.groups.len() - 1
        });
        &mut self.groups[position].1
    }

    /// The groups that are not apart from `origin` at first sight.
    pub(crate) fn near(&self, origins: &Origins, origin: Origin) -> impl Iterator<Item = &(Origin, T)> + use<'_, T> {
        let (all, own, vague) = match origins.is_vague(origin) {
            true => (&self.groups[..], None, &[][..]),
            false => (&[][..], self.positions.get(&origin), &self.vague[..]),
        };
        all.iter().chain(own.into_iter().chain(vague).map(|&position| &self.groups[position]))
    }
}
