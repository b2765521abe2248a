//! `--affine-scalrep`.

use purlin_interfaces::{EffectKind, all_effects, own_effects, require};
use purlin_ir::Limit;
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Ir, Op, Rewriter, Traits, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Dependences;
use purlin_affine::{Access, For, If};
use purlin_dataflow::is_allocation;

/// The ops that a load or store looks past for a partner. Past it, the access stays.
const SCALREP_DISTANCE: Limit = Limit::new("scalrep-distance", 512);
/// The effects that a load or store looks past, where one that needs the solver counts 32. Past it, the access stays.
const SCALREP_EFFECTS: Limit = Limit::new("scalrep-effects", 4096);
const SOLVER_COST: usize = 32;

pub(crate) static PASS: PassDef = PassDef {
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
    let accesses: Vec<Access> = root.walk(rw).filter_map(|op| Access::touching(rw, op)).collect();
    let search = &mut Search::new(rw, root, &accesses);
    let (stores, mut loads): (Vec<_>, Vec<_>) = accesses.into_iter().partition(|access| access.stored(rw).is_some());
    let mut bypassed = Vec::new();
    loads.retain(|&load| {
        let buffer = load.memref(rw);
        let is_replaced = search.forward(rw, load, Access::stored).is_some();
        bypassed.extend(is_replaced.then_some(buffer));
        !is_replaced
    });
    let overwritten: Vec<_> = stores.into_iter().filter(|&store| search.is_overwritten(rw, store)).collect();
    overwritten.into_iter().for_each(|store| rw.erase_op(store.0));
    let mut seen = FxHashSet::default();
    bypassed.into_iter().filter(|&buffer| seen.insert(buffer)).for_each(|buffer| _ = remove_if_unread(rw, buffer));
    loads.into_iter().for_each(|load| _ = search.forward(rw, load, Access::loaded));
}

/// What an access touches, as numbers that compare quickly.
#[derive(Clone, Copy)]
struct Spot {
    /// The same for accesses that differ only in their offsets.
    class: usize,
    /// The same for accesses of the same elements.
    place: usize,
    /// Whether it is the first access of its place in the text.
    is_first: bool,
}

#[derive(Default)]
struct Search {
    dependences: Dependences,
    spots: FxHashMap<Op, Spot>,
    /// The last store to each place, if there is one.
    last_stores: Vec<Option<Access>>,
    effects_seen: usize,
}

impl Search {
    fn new(ir: &Ir, root: Op, accesses: &[Access]) -> Self {
        let mut search = Self { dependences: Dependences::new(ir, root), ..Self::default() };
        let mut classes = FxHashMap::default();
        let mut places = FxHashMap::default();
        for &access in accesses {
            let (subscripts, new_class, new_place) =
                (search.dependences.expansions.place(ir, access), classes.len(), places.len());
            let key = (access.memref(ir), access.value_type(ir), subscripts.varying.clone());
            let class = *classes.entry(key).or_insert(new_class);
            let place = *places.entry((class, subscripts.offsets.clone())).or_insert(new_place);
            search.spots.insert(access.0, Spot { class, place, is_first: place == new_place });
            search.last_stores.resize(places.len(), None);
            if access.stored(ir).is_some() {
                search.last_stores[place] = Some(access);
            }
        }
        search
    }

    /// How `op`, which runs once beside `access`, relates to it for effects of this kind.
    fn relation(&mut self, ir: &Ir, op: Op, access: Access, kind: EffectKind) -> Relation {
        if op.has(ir, Traits::NO_EFFECTS) {
            return Relation::Apart;
        }
        let own = self.spots[&access.0];
        let is_one_element =
            || access.vector_shape(ir).is_empty() && self.dependences.is_injective(ir, access.memref(ir));
        match self.spots.get(&op).copied() {
            Some(other) if other.place == own.place => Relation::Same,
            Some(other) if other.class == own.class && is_one_element() => Relation::Apart,
            _ if self.interferes(ir, op, access, kind) => Relation::Unclear,
            _ => Relation::Apart,
        }
    }

    /// Whether anything in `op` may have an effect of this kind on the elements of `access`. If the access is in `op`,
    /// the two may be in different runs of its regions.
    fn interferes(&mut self, ir: &Ir, op: Op, access: Access, kind: EffectKind) -> bool {
        let (own, varies) = (access.memref(ir), |value: Value| value.is_defined_inside(ir, op));
        !all_effects(ir, op, |nested, effect| {
            let Some(buffer) = effect.value.filter(|_| effect.kind == kind) else {
                return effect.kind != kind && self.spend(1);
            };
            match nested.cast::<Access>(ir).filter(|_| buffer == own) {
                Some(other) => self.spend(SOLVER_COST) && !self.dependences.may_collide(ir, [other, access], &varies),
                None => self.spend(1) && !self.dependences.origins.may_overlap(ir, buffer, own),
            }
        })
    }

    /// Returns whether there was that much left.
    fn spend(&mut self, cost: usize) -> bool {
        self.effects_seen += cost;
        SCALREP_EFFECTS.allows(self.effects_seen)
    }

    /// Replaces a load by the value of an earlier access of the same place, which `value_of` picks.
    fn forward(&mut self, rw: &mut Rewriter, load: Access, value_of: ValueOf) -> Option<()> {
        let value = self.available(rw, load, value_of)?;
        rw.replace_op(load.0, &[value]);
        // What is remembered of subscripts and buffers may name the load.
        if value.ty(rw) == Type::INDEX || value.ty(rw).is_memref(rw) {
            self.dependences.forget();
        }
        Some(())
    }

    fn available(&mut self, ir: &Ir, load: Access, value_of: ValueOf) -> Option<Value> {
        require(!self.spots[&load.0].is_first)?;
        self.effects_seen = 0;
        let mut current = load.0;
        for _ in SCALREP_DISTANCE.take(0..) {
            let Some(previous) = current.prev(ir) else {
                current = current.parent_block(ir).filter(|block| block.is_entry(ir))?.parent_op(ir)?;
                let runs_once = current.is::<If>(ir)
                    || current.cast::<For>(ir).is_some_and(|op| op.plain_trip_count(ir) == Some(1));
                require(!current.has(ir, Traits::ISOLATED))?;
                require(runs_once || !self.interferes(ir, current, load, EffectKind::Write))?;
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
        let is_last = self.last_stores[self.spots[&store.0].place] == Some(store);
        self.effects_seen = 0;
        let mut later = SCALREP_DISTANCE.take(std::iter::successors(store.0.next(ir), |op| op.next(ir)));
        let decides = |op: Op| match self.relation(ir, op, store, EffectKind::Read) {
            Relation::Same => Some(Access(op).stored(ir).is_some()),
            Relation::Unclear => Some(false),
            Relation::Apart => None,
        };
        !is_last && later.find_map(decides) == Some(true)
    }
}

type ValueOf = fn(Access, &Ir) -> Option<Value>;

enum Relation {
    /// The op is an access of the same elements.
    Same,
    /// The op has no such effect on them.
    Apart,
    Unclear,
}

fn remove_if_unread(rw: &mut Rewriter, buffer: Value) -> Option<()> {
    require(!buffer.is_erased(rw) && is_allocation(rw, buffer))?;
    let only_frees =
        |op| own_effects(rw, op).is_some_and(|effects| matches!(effects[..], [only] if only.kind == EffectKind::Free));
    let stores_into =
        |op: Op| op.cast::<Access>(rw).and_then(|access| access.stored(rw)).is_some_and(|value| value != buffer);
    let users: Vec<_> =
        buffer.users(rw).map(|user| (stores_into(user) || only_frees(user)).then_some(user)).collect::<Option<_>>()?;
    users.into_iter().chain(buffer.defining_op(rw)).for_each(|op| rw.erase_op(op));
    Some(())
}
