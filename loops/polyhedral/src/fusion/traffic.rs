//! What an op, with all that it holds, reads, writes and uses.

use purlin_affine::{Access, For};
use purlin_dataflow::{Origin, Origins};
use purlin_interfaces::{EffectKind, can_run_unasked, own_effects};
use purlin_ir::{Ir, Op};
use rustc_hash::FxHashSet;

use crate::Dependences;

/// An affine load or store.
pub(super) struct Touch {
    pub access: Access,
    pub origin: Origin,
    pub is_write: bool,
}

#[derive(Default)]
pub(super) struct Traffic {
    pub accesses: Vec<Touch>,
    /// The other effects on known memory, and whether each changes it.
    others: Vec<(Origin, bool)>,
    /// Whether it may touch any memory that has escaped, or stop the program.
    pub is_opaque: bool,
    /// The ops beside it whose results it uses.
    needs: FxHashSet<Op>,
}

impl Traffic {
    pub fn of(ir: &Ir, op: Op, origins: &mut Origins) -> Self {
        let mut traffic = Self::default();
        for nested in op.walk(ir) {
            let definitions = nested.operands(ir).iter().filter_map(|operand| operand.defining_op(ir));
            traffic.needs.extend(definitions.filter(|it| it.parent_block(ir) == op.parent_block(ir)));
            if let Some(access) = Access::touching(ir, nested) {
                let (origin, is_write) = (origins.origin(ir, access.memref(ir)), access.stored(ir).is_some());
                traffic.accesses.push(Touch { access, origin, is_write });
                continue;
            }
            let effects = own_effects(ir, nested);
            traffic.is_opaque |= effects.is_none();
            for effect in effects.into_iter().flatten().filter(|effect| effect.kind != EffectKind::Allocate) {
                match effect.value {
                    Some(buffer) => traffic.others.push((origins.origin(ir, buffer), effect.kind != EffectKind::Read)),
                    None => traffic.is_opaque = true,
                }
            }
        }
        traffic
    }

    fn all(&self) -> impl Iterator<Item = (Origin, bool)> + Clone {
        self.accesses.iter().map(|touch| (touch.origin, touch.is_write)).chain(self.others.iter().copied())
    }

    pub fn uses_results_of(&self, op: Op) -> bool {
        self.needs.contains(&op)
    }

    /// Whether it stores to memory that the other accesses.
    pub fn feeds(&self, other: &Self) -> bool {
        let mut stores = self.accesses.iter().filter(|touch| touch.is_write);
        stores.any(|store| other.accesses.iter().any(|touch| touch.origin == store.origin))
    }

    /// Whether both load from the same memory.
    pub fn reads_with(&self, other: &Self) -> bool {
        let mut loads = self.accesses.iter().filter(|touch| !touch.is_write);
        loads.any(|load| other.accesses.iter().any(|touch| !touch.is_write && touch.origin == load.origin))
    }

    /// Whether the order of the two may matter.
    pub fn conflicts(&self, ir: &Ir, other: &Self, origins: &mut Origins) -> bool {
        self.conflicts_opaquely(ir, other, origins) || any_conflict(ir, origins, self.all(), other.all())
    }

    /// Whether their order may matter other than through two affine accesses.
    pub fn conflicts_unseen(&self, ir: &Ir, other: &Self, origins: &mut Origins) -> bool {
        self.conflicts_opaquely(ir, other, origins)
            || any_conflict(ir, origins, self.others.iter().copied(), other.all())
            || any_conflict(ir, origins, other.others.iter().copied(), self.all())
    }

    /// Whether it may change what the other loads.
    pub fn may_change_inputs_of(&self, ir: &Ir, other: &Self, origins: &mut Origins) -> bool {
        let loads = other.all().filter(|(_, is_write)| !is_write);
        let is_exposed = self.is_opaque && loads.clone().any(|(origin, _)| !origins.is_private(ir, origin));
        is_exposed || any_conflict(ir, origins, self.all(), loads)
    }

    fn conflicts_opaquely(&self, ir: &Ir, other: &Self, origins: &mut Origins) -> bool {
        let mut is_exposed = |it: &Self| it.is_opaque || it.all().any(|(origin, _)| !origins.is_private(ir, origin));
        (self.is_opaque && is_exposed(other)) || (other.is_opaque && is_exposed(self))
    }

    /// Whether the loop that it describes is defined wherever its operands are.
    pub fn is_safe(&self, ir: &Ir, op: For, dependences: &mut Dependences) -> bool {
        let is_harmless = |nested: Op| {
            let is_affine_control = nested.is::<For>(ir) || nested.next(ir).is_none();
            is_affine_control || nested.is::<Access>(ir) || can_run_unasked(ir, nested)
        };
        op.0.walk(ir).all(is_harmless) && self.accesses.iter().all(|touch| dependences.is_in_bounds(ir, touch.access))
    }

    /// Whether its only effects are its affine accesses.
    pub fn is_plain(&self) -> bool {
        !self.is_opaque && self.others.is_empty()
    }
}

fn any_conflict(
    ir: &Ir,
    origins: &mut Origins,
    mut ours: impl Iterator<Item = (Origin, bool)>,
    theirs: impl Iterator<Item = (Origin, bool)> + Clone,
) -> bool {
    ours.any(|(a, a_writes)| theirs.clone().any(|(b, b_writes)| (a_writes || b_writes) && origins.may_meet(ir, a, b)))
}
