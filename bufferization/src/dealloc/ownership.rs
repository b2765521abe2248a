//! Which values own a buffer, and which owners every other value may point into.

use purlin_interfaces::{Call, EffectKind, Function, Resource, Side, own_effects};
use purlin_ir::{Ir, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) type Owners = SmallVec<[Value; 4]>;

/// Whether a result is a new buffer on the heap that its user must free.
pub(crate) fn is_allocated(ir: &Ir, op: Op, result: Value) -> bool {
    let allocates = |effect: &purlin_interfaces::Effect| {
        effect.kind == EffectKind::Allocate && effect.value == Some(result) && effect.resource == Resource::DEFAULT
    };
    result.ty(ir).is_memref(ir)
        && (op.model::<dyn Call>(ir).is_some() || own_effects(ir, op).is_some_and(|all| all.iter().any(allocates)))
}

/// Whether a value owns its buffer from its definition on: an allocation or a donated argument.
pub(super) fn starts_owned(ir: &Ir, value: Value) -> bool {
    let is_donated = || {
        let function = Function::of(ir, value.argument_of(ir).filter(|block| block.is_entry(ir))?.parent_op(ir)?)?;
        function
            .attrs(ir, Side::Arguments, value.position(ir))
            .get(ir, super::DONATED)
            .filter(|_| value.ty(ir).is_memref(ir))
    };
    value.defining_op(ir).map_or_else(|| is_donated().is_some(), |op| is_allocated(ir, op, value))
}

/// On which paths a value owns its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ownership {
    Never,
    Always,
    /// A flag says.
    Sometimes,
}

/// What a value points into.
#[derive(Clone, Debug, Default)]
pub(super) struct Pointee {
    /// The owner whose buffer it certainly is.
    pub base: Option<Value>,
    /// All owners that may hold its memory, `base` included.
    pub owners: Owners,
    /// Whether its aligned pointer may differ from its allocation's, so that comparing pointers proves nothing.
    pub is_shifted: bool,
}

impl Pointee {
    pub fn own(value: Value) -> Self {
        Self { base: Some(value), owners: [value].as_slice().into(), is_shifted: false }
    }

    /// Adds the other's owners. Returns whether that changed anything.
    pub fn include(&mut self, owners: &[Value], is_shifted: bool) -> bool {
        let before = (self.owners.len(), self.is_shifted);
        self.owners.extend_from_slice(owners);
        self.owners.sort_unstable();
        self.owners.dedup();
        self.is_shifted |= is_shifted;
        before != (self.owners.len(), self.is_shifted)
    }
}

/// What edges have handed to block arguments and region results. It only grows, so repeating the plan ends.
#[derive(Default)]
pub(super) struct Receivers {
    /// Values that receive one operand need a flag together or not at all, and so share a leader.
    leaders: FxHashMap<Value, Value>,
    ownership: FxHashMap<Value, Ownership>,
    /// The other owners that each receiver may point into.
    borrowed: FxHashMap<Value, Pointee>,
}

impl Receivers {
    fn leader(&self, value: Value) -> Value {
        std::iter::successors(Some(value), |value| self.leaders.get(value).copied()).last().unwrap_or(value)
    }

    pub fn link(&mut self, a: Value, b: Value) {
        let (a, b) = (self.leader(a), self.leader(b));
        if a != b {
            self.leaders.insert(b, a);
        }
    }

    pub fn ownership(&self, receiver: Value) -> Ownership {
        self.ownership.get(&self.leader(receiver)).copied().unwrap_or(Ownership::Never)
    }

    /// Records one edge. Returns whether that is news.
    pub fn receive(&mut self, receiver: Value, ownership: Ownership, borrowed: &[Value], is_shifted: bool) -> bool {
        let known = self.ownership.entry(self.leader(receiver)).or_insert(ownership);
        let joined = if *known == ownership { ownership } else { Ownership::Sometimes };
        (std::mem::replace(known, joined) != joined)
            | self.borrowed.entry(receiver).or_default().include(borrowed, is_shifted)
    }

    pub fn pointee(&self, receiver: Value) -> Pointee {
        let borrowed = self.borrowed.get(&receiver).cloned().unwrap_or_default();
        let mut pointee = Pointee { is_shifted: borrowed.is_shifted, ..Pointee::own(receiver) };
        match self.ownership(receiver) {
            Ownership::Never => return borrowed,
            Ownership::Always => {}
            Ownership::Sometimes => _ = pointee.include(&borrowed.owners, false),
        }
        pointee
    }
}
