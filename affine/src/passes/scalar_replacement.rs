//! `--affine-scalrep`.

use purlin_interfaces::{EffectKind, all_effects, own_effects};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Ir, Op, Rewriter, Traits, Value};
use rustc_hash::FxHashMap;

use super::inner_first;
use crate::dependence::{collision, is_allocation};
use crate::expansions::Expansions;
use crate::ops::{For, If, Load, Prefetch, Store};
use crate::{Access, Overlap};

/// How many ops one access looks past for a partner. It keeps the pass linear in the length of a block.
const MAX_DISTANCE: usize = 512;

pub static PASS: PassDef = PassDef {
    name: "affine-scalrep",
    summary: "Forward affine stores to loads, and remove repeated loads and overwritten stores",
    anchor: Some("func.func"),
    options: &[],
    build: |_, _| {
        from_local_fn(|rw, root| {
            replace_scalars(rw, root);
            Ok(())
        })
    },
};

/// Replaces each affine load in `root` whose value is already at hand, and removes the stores and buffers that nothing
/// reads any more.
pub fn replace_scalars(rw: &mut Rewriter, root: Op) {
    let mut accesses = inner_first::<Access>(rw, root);
    accesses.retain(|access| !access.0.is::<Prefetch>(rw));
    let places = &mut Places::new(rw, &accesses);
    let (stores, mut loads): (Vec<_>, Vec<_>) = accesses.into_iter().partition(|access| access.stored(rw).is_some());
    let mut bypassed = Vec::new();
    loads.retain(|&load| {
        let Some(value) = places.available(rw, load, Access::stored) else { return true };
        bypassed.push(load.memref(rw));
        rw.replace_op(load.0, &[value]);
        false
    });
    let overwritten: Vec<_> = stores.into_iter().filter(|&store| places.is_overwritten(rw, store)).collect();
    overwritten.into_iter().for_each(|store| rw.erase_op(store.0));
    bypassed.into_iter().for_each(|buffer| _ = remove_if_unread(rw, buffer));
    for load in loads {
        if let Some(value) = places.available(rw, load, Access::loaded) {
            rw.replace_op(load.0, &[value]);
        }
    }
}

/// The place of each access, worked out once.
#[derive(Default)]
struct Places {
    expansions: Expansions,
    /// Accesses of one class differ only in their offsets.
    of: FxHashMap<Op, (usize, Vec<i64>)>,
}

impl Places {
    fn new(ir: &Ir, accesses: &[Access]) -> Self {
        let (mut places, mut classes) = (Self::default(), FxHashMap::default());
        for &access in accesses {
            let (place, next) = (places.expansions.place(ir, access), classes.len());
            let ty = access.stored(ir).or(access.loaded(ir)).map(|value| value.ty(ir));
            let class = *classes.entry((access.memref(ir), ty, place.varying)).or_insert(next);
            places.of.insert(access.0, (class, place.offsets));
        }
        places
    }

    /// How `op`, which runs once beside `access`, relates to it for effects of this kind.
    fn relation(&mut self, ir: &Ir, op: Op, access: Access, kind: EffectKind) -> Relation {
        if op.has(ir, Traits::NO_EFFECTS) {
            return Relation::Apart;
        }
        let is_plain = || (op.is::<Load>(ir) || op.is::<Store>(ir)) && access.memref(ir).ty(ir).layout(ir).is_none();
        match (self.of.get(&op), &self.of[&access.0]) {
            (Some(other), own) if other == own => return Relation::Same,
            (Some(other), own) if other.0 == own.0 && is_plain() => return Relation::Apart,
            _ => {}
        }
        if self.interferes(ir, op, access, kind) { Relation::Unclear } else { Relation::Apart }
    }

    /// Whether anything in `op` may have an effect of this kind on the elements of `access`. If the access is in `op`,
    /// the two may be in different runs of its regions.
    fn interferes(&mut self, ir: &Ir, op: Op, access: Access, kind: EffectKind) -> bool {
        let varies = |value: Value| value.is_defined_inside(ir, op);
        !all_effects(ir, op, |nested, effect| {
            let is_elsewhere = |buffer| Overlap::of(ir, buffer, access.memref(ir)) == Overlap::Never;
            let misses = |other: Access| {
                other.memref(ir) == access.memref(ir)
                    && !collision(ir, &mut self.expansions, [other.into(), access.into()], &varies, &[]).is_possible()
            };
            effect.kind != kind || effect.value.is_some_and(is_elsewhere) || nested.cast(ir).is_some_and(misses)
        })
    }

    /// The value that an earlier access of the same place, which `value_of` picks, shows the load to read.
    fn available(&mut self, ir: &Ir, load: Access, value_of: fn(Access, &Ir) -> Option<Value>) -> Option<Value> {
        let mut current = load.0;
        for _ in 0..MAX_DISTANCE {
            let Some(previous) = current.prev(ir) else {
                current = current.parent_block(ir).filter(|block| block.is_entry(ir))?.parent_op(ir)?;
                let runs_once = current.is::<If>(ir)
                    || current.cast::<For>(ir).is_some_and(|op| op.plain_trip_count(ir) == Some(1));
                if current.has(ir, Traits::ISOLATED)
                    || (!runs_once && self.interferes(ir, current, load, EffectKind::Write))
                {
                    return None;
                }
                continue;
            };
            current = previous;
            match self.relation(ir, current, load, EffectKind::Write) {
                Relation::Same if value_of(Access(current), ir).is_none() && Access(current).stored(ir).is_none() => {}
                Relation::Same => return value_of(Access(current), ir),
                Relation::Unclear => return None,
                Relation::Apart => {}
            }
        }
        None
    }

    fn is_overwritten(&mut self, ir: &Ir, store: Access) -> bool {
        let mut later = std::iter::successors(store.0.next(ir), |op| op.next(ir)).take(MAX_DISTANCE);
        let decides = |op: Op| match self.relation(ir, op, store, EffectKind::Read) {
            Relation::Same => Some(Access(op).stored(ir).is_some()),
            Relation::Unclear => Some(false),
            Relation::Apart => None,
        };
        later.find_map(decides) == Some(true)
    }
}

enum Relation {
    /// The op is an access of the same elements.
    Same,
    /// The op has no such effect on them.
    Apart,
    Unclear,
}

fn remove_if_unread(rw: &mut Rewriter, buffer: Value) -> Option<()> {
    purlin_interfaces::require(!buffer.is_erased(rw) && is_allocation(rw, buffer))?;
    let only_frees =
        |op| own_effects(rw, op).is_some_and(|effects| matches!(effects[..], [only] if only.kind == EffectKind::Free));
    let stores_into =
        |op: Op| op.cast::<Access>(rw).and_then(|access| access.stored(rw)).is_some_and(|value| value != buffer);
    let users: Vec<_> =
        buffer.users(rw).map(|user| (stores_into(user) || only_frees(user)).then_some(user)).collect::<Option<_>>()?;
    users.into_iter().chain(buffer.defining_op(rw)).for_each(|op| rw.erase_op(op));
    Some(())
}
