//! What each handle stands for while a script runs.
//!
//! Each payload entity lists the handles that hold it, so consuming an op costs its size, however many handles exist.

use purlin_ir::{Attr, Change, Diagnostic, Ir, Limit, Location, Name, Op, Owner, Traits, Value, Values};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// One item of a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    /// A payload op.
    Op(Op),
    /// A payload value.
    Value(Value),
    /// A parameter.
    Param(Attr),
}

macro_rules! entity_kinds {
    ($($variant:ident($ty:ty) $reader:ident;)*) => {$(
        impl From<$ty> for Entity {
            fn from(item: $ty) -> Self {
                Self::$variant(item)
            }
        }

        impl Entity {
            #[doc = concat!("The item, if it is an [`Entity::", stringify!($variant), "`].")]
            pub fn $reader(self) -> Option<$ty> {
                if let Self::$variant(item) = self { Some(item) } else { None }
            }
        }
    )*};
}

entity_kinds! {
    Op(Op) as_op;
    Value(Value) as_value;
    Param(Attr) as_param;
}

impl Entity {
    /// Where the op or the value came from.
    pub fn location(self, ir: &Ir) -> Option<Location> {
        match self {
            Self::Op(op) => Some(op.location(ir)),
            Self::Value(value) => Some(value.location(ir)),
            Self::Param(_) => None,
        }
    }

    fn is_erased(self, ir: &Ir) -> bool {
        self.as_op().is_some_and(|op| op.is_erased(ir)) || self.as_value().is_some_and(|value| value.is_erased(ir))
    }
}

/// How a handle came to be invalid.
#[derive(Clone, Copy)]
struct Invalidation {
    consumer: Location,
    operand: usize,
    /// What was consumed and what the handle held, unless the handle was empty.
    payload: Option<(Location, Location)>,
}

struct Binding {
    /// Tells this binding from earlier ones of the same handle, which the index may still list.
    serial: u64,
    items: Result<Vec<Entity>, Invalidation>,
}

#[derive(Default)]
struct Holders {
    /// That of an op, which is needed after the op is erased.
    name: Option<Name>,
    bindings: SmallVec<[(Value, u64); 2]>,
}

#[derive(Default)]
pub(crate) struct HandleMapping {
    bindings: FxHashMap<Value, Binding>,
    holders: FxHashMap<Entity, Holders>,
    /// What took the place of each replaced entity that a handle ever held.
    successors: FxHashMap<Entity, Entity>,
    serial: u64,
}

impl HandleMapping {
    /// What stands for an entity now; nothing if it was erased with no replacement.
    pub fn current(&self, ir: &Ir, entity: Entity) -> Option<Entity> {
        std::iter::successors(Some(entity), |old| self.successors.get(old).copied()).find(|item| !item.is_erased(ir))
    }

    pub fn bind(&mut self, ir: &Ir, handle: Value, items: Vec<Entity>) {
        self.serial += 1;
        for &item in items.iter().filter(|item| item.as_param().is_none()) {
            let holders = self.holders.entry(item).or_default();
            holders.name = item.as_op().map(|op| op.interned_name(ir));
            holders.bindings.push((handle, self.serial));
        }
        self.bindings.insert(handle, Binding { serial: self.serial, items: Ok(items) });
    }

    pub fn unbind(&mut self, handle: Value) {
        self.bindings.remove(&handle);
    }

    /// The items of one operand of `user`.
    pub fn read(&self, ir: &Ir, user: Op, position: usize) -> purlin_ir::Result<Vec<Entity>> {
        let handle = user.operand(ir, position);
        let cause = match self.bindings.get(&handle).map(|binding| &binding.items) {
            Some(Ok(items)) => return Ok(items.iter().filter_map(|&item| self.current(ir, item)).collect()),
            Some(Err(cause)) => cause,
            None => return Err(user.error(ir, format!("has an operand #{position} that no step of the script made"))),
        };
        let error: Diagnostic = user
            .error(ir, format!("uses as operand #{position} a handle that was invalidated"))
            .with_note(handle.location(ir), "the handle was made here")
            .with_note(cause.consumer, format!("this op invalidated it, by consuming its operand #{}", cause.operand));
        Err(match cause.payload {
            Some((consumed, held)) if consumed != held => error
                .with_note(consumed, "this payload was consumed")
                .with_note(held, "the handle held this payload, which went with it"),
            Some((consumed, _)) => error.with_note(consumed, "the handle held this payload, which was consumed"),
            None => error,
        })
    }

    /// Invalidates an operand of `consumer`, which holds `items`, and every handle to them or to what is in them.
    pub fn consume(&mut self, ir: &Ir, consumer: Op, operand: usize, items: &[Entity]) {
        let cause = Invalidation { consumer: consumer.location(ir), operand, payload: None };
        for &item in items {
            let Some(consumed) = item.location(ir) else { return };
            let mut invalidate = |entity: Entity| {
                let Some(holders) = self.holders.get_mut(&entity) else { return };
                let payload = entity.location(ir).map(|held| (consumed, held));
                for (handle, serial) in holders.bindings.drain(..) {
                    let binding = self.bindings.get_mut(&handle).filter(|it| it.serial == serial && it.items.is_ok());
                    binding.into_iter().for_each(|binding| binding.items = Err(Invalidation { payload, ..cause }));
                }
            };
            invalidate(item);
            for op in ops_consumed_with(ir, item).into_iter().flat_map(|op| op.walk(ir)) {
                invalidate(op.into());
                let values = op.results(ir).iter().chain(op.blocks(ir).flat_map(|block| block.arguments(ir)));
                values.for_each(|&value| invalidate(value.into()));
            }
        }
        if let Some(binding) = self.bindings.get_mut(&consumer.operand(ir, operand)).filter(|it| it.items.is_ok()) {
            binding.items = Err(cause);
        }
    }

    /// Makes handles follow what these changes replaced. Returns those that lost an op to one of another kind.
    pub fn follow(&mut self, ir: &Ir, changes: &[Change]) -> Vec<(Value, Name)> {
        let replacements = changes.iter().filter_map(|change| match *change {
            Change::Replaced { op, old, new } => Some((op, old, new)),
            _ => None,
        });
        let next: FxHashMap<Value, Value> = replacements.clone().map(|(_, old, new)| (old, new)).collect();
        let last = |value| std::iter::successors(Some(value), |old| next.get(old).copied()).take(next.len() + 1).last();
        let mut replaced_ops: Vec<(Op, Values)> = Vec::new();
        for (op, old, new) in replacements {
            if !self.holders.contains_key(&old.into()) && !self.holders.contains_key(&op.into()) {
                continue;
            }
            let Some(new) = last(new).filter(|new| !new.is_erased(ir)) else { continue };
            self.hand_over(ir, old.into(), new.into());
            match replaced_ops.last_mut() {
                Some((previous, values)) if *previous == op => values.push(new),
                _ => replaced_ops.push((op, [new][..].into())),
            }
        }
        let mut lost = Vec::new();
        for (op, values) in replaced_ops {
            let Some(Holders { name: Some(name), bindings }) = self.holders.get(&op.into()) else { continue };
            match replacement(ir, *name, &values) {
                Some(new) => self.hand_over(ir, op.into(), new.into()),
                None => lost.extend(bindings.iter().filter(|it| self.is_live(it)).map(|it| (it.0, *name))),
            }
        }
        lost
    }

    fn is_live(&self, (handle, serial): &(Value, u64)) -> bool {
        self.bindings.get(handle).is_some_and(|binding| binding.serial == *serial && binding.items.is_ok())
    }

    fn hand_over(&mut self, ir: &Ir, old: Entity, new: Entity) {
        let Some(moved) = self.holders.remove(&old) else { return };
        self.successors.insert(old, new);
        let holders = self.holders.entry(new).or_default();
        holders.name = new.as_op().map(|op| op.interned_name(ir));
        holders.bindings.extend(moved.bindings);
    }
}

/// To consume a value is to consume its op, or the ops of the block that it is an argument of.
fn ops_consumed_with(ir: &Ir, item: Entity) -> SmallVec<[Op; 1]> {
    match item.as_value().map(|value| value.owner(ir)) {
        Some(Owner::Op(op)) => [op].into(),
        Some(Owner::Block(block)) => block.ops(ir).collect(),
        None => item.as_op().into_iter().collect(),
    }
}

/// The one op that defines all of `values`, perhaps through casts, if it has this name or is a constant.
fn replacement(ir: &Ir, name: Name, values: &[Value]) -> Option<Op> {
    let is_cast = |op: Op| op.operands(ir).len() == 1 && op.name(ir).ends_with("cast");
    let source = |value: &Value| {
        let cast_source = |op: &Op| is_cast(*op).then(|| op.operand(ir, 0).defining_op(ir))?;
        let sources = std::iter::successors(value.defining_op(ir), cast_source);
        CASTS_TO_A_REPLACEMENT.take(sources).find(|op| op.interned_name(ir) == name || op.has(ir, Traits::CONSTANT))
    };
    let first = source(values.first()?)?;
    values.iter().all(|value| source(value) == Some(first)).then_some(first)
}

/// The casts that a handle follows to the op that replaces its own; in a graph region they can form a cycle. Past it,
/// the handle forgets the op.
const CASTS_TO_A_REPLACEMENT: Limit = Limit::new("casts-to-a-replacement", 16);
