//! The last write before each point, and the next access after it.

use purlin_ir::Limit;
use std::collections::{BTreeMap, BTreeSet};

use purlin_interfaces::{Effect, EffectKind, Function, effects};
use purlin_ir::{Ir, Op, Value};

use crate::{Alias, Aliases, Dense, Direction, Lattice};

/// The memrefs whose nearest accesses one state remembers. Past it, the state forgets them all.
const TRACKED_MEMREFS: Limit = Limit::new("tracked-memrefs", 128);

/// For some memrefs, the ops of which one is the nearest to access its memory. Of any other, nothing is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Accesses(BTreeMap<Value, BTreeSet<Op>>);

impl Accesses {
    /// The ops that may be the nearest to access a memref, if they are known.
    pub fn of(&self, memref: Value) -> Option<&BTreeSet<Op>> {
        self.0.get(&memref)
    }

    /// Notes the effects of an op that `counts` picks.
    fn cross(&mut self, ir: &Ir, aliases: &Aliases, op: Op, counts: impl Fn(&Effect) -> bool) {
        let Some(effects) = effects(ir, op) else { return self.0.clear() };
        let function = |op: Option<Op>| Function::around(ir, op?);
        // Effects of nested ops may not happen at all.
        let is_certain = op.regions(ir).is_empty();
        for effect in effects.into_iter().filter(counts) {
            for (&memref, nearest) in &mut self.0 {
                let is_comparable = function(memref.owner_op(ir)) == function(Some(op));
                if !is_comparable || effect.value.is_none_or(|value| aliases.alias(ir, value, memref) != Alias::No) {
                    nearest.insert(op);
                }
            }
            let Some(memref) = effect.value.filter(|_| is_certain) else { continue };
            if !self.0.contains_key(&memref) && !TRACKED_MEMREFS.allows(self.0.len() + 1) {
                self.0.clear();
            }
            self.0.insert(memref, BTreeSet::from([op]));
        }
    }
}

impl Lattice for Accesses {
    fn join(&mut self, other: &Self) {
        self.0.retain(|memref, nearest| other.0.get(memref).inspect(|others| nearest.extend(*others)).is_some());
    }
}

/// Finds the ops that may have last written, or allocated, the memory of each memref.
pub struct LastWrite<'a>(pub &'a Aliases);

impl Dense for LastWrite<'_> {
    type State = Accesses;

    const DIRECTION: Direction = Direction::Forward;

    fn boundary(&self) -> Accesses {
        Accesses::default()
    }

    fn transfer(&self, ir: &Ir, op: Op, state: &mut Accesses) {
        state.cross(ir, self.0, op, |effect| effect.kind != EffectKind::Read);
    }
}

/// Finds the ops that may be the next to read, write or free the memory of each memref.
pub struct NextAccess<'a>(pub &'a Aliases);

impl Dense for NextAccess<'_> {
    type State = Accesses;

    const DIRECTION: Direction = Direction::Backward;

    fn boundary(&self) -> Accesses {
        Accesses::default()
    }

    fn transfer(&self, ir: &Ir, op: Op, state: &mut Accesses) {
        state.cross(ir, self.0, op, |effect| effect.kind != EffectKind::Allocate);
    }
}
