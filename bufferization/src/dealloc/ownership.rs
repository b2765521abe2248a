//! Which values own a buffer, and which owners every other value may point into.

use purlin_interfaces::{Function, Side};
use purlin_ir::{Ir, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::address::Address;
use crate::lifecycle::is_allocated;

pub(super) type Owners = SmallVec<[Value; 4]>;

/// Whether a value owns its buffer from its definition on: an allocation or a donated argument.
pub(super) fn starts_owned(ir: &Ir, value: Value) -> bool {
    let function = || Function::of(ir, value.argument_of(ir).filter(|block| block.is_entry(ir))?.parent_op(ir)?);
    let is_donated =
        |function: Function| function.attrs(ir, Side::Arguments, value.position(ir)).get(ir, super::DONATED).is_some();
    is_allocated(ir, value) || value.ty(ir).is_memref(ir) && function().is_some_and(is_donated)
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
    /// All owners that may hold its memory, `base` included. Sorted.
    pub owners: Owners,
    pub address: Address,
}

impl Pointee {
    pub fn own(value: Value) -> Self {
        Self { base: Some(value), owners: Owners::from_slice(&[value]), address: Address::Own }
    }
}

/// Adds to a sorted set of owners. Returns whether it grew.
pub(super) fn include(owners: &mut Owners, more: &[Value]) -> bool {
    let before = owners.len();
    owners.extend_from_slice(more);
    // This sort merges the runs that are in order already.
    owners.sort();
    owners.dedup();
    owners.len() != before
}

/// What travels beside a receiver.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Extras {
    pub ownership: Ownership,
    pub address: Address,
}

impl Extras {
    fn join(self, other: Self) -> Self {
        let ownership = if self.ownership == other.ownership { self.ownership } else { Ownership::Sometimes };
        Self { ownership, address: self.address.max(other.address) }
    }
}

/// What edges have handed to block arguments and region results. It only grows, so repeating the plan ends.
#[derive(Default)]
pub(super) struct Receivers {
    /// Values that receive one operand get extra operands together or not at all, and so share a leader.
    leaders: FxHashMap<Value, Value>,
    /// By leader.
    extras: FxHashMap<Value, Extras>,
    /// The other owners that each receiver may point into.
    borrowed: FxHashMap<Value, Owners>,
}

impl Receivers {
    fn leader(&self, value: Value) -> Value {
        std::iter::successors(Some(value), |value| self.leaders.get(value).copied()).last().unwrap_or(value)
    }

    pub fn link(&mut self, a: Value, b: Value) {
        let (a, b) = (self.leader(a), self.leader(b));
        if a != b {
            self.leaders.insert(b, a);
            if let Some(extras) = self.extras.remove(&b) {
                self.receive(a, extras, &[]);
            }
        }
    }

    pub fn extras(&self, receiver: Value) -> Extras {
        let nothing = Extras { ownership: Ownership::Never, address: Address::Own };
        self.extras.get(&self.leader(receiver)).copied().unwrap_or(nothing)
    }

    /// Records one edge. Returns whether that is news.
    pub fn receive(&mut self, receiver: Value, extras: Extras, borrowed: &[Value]) -> bool {
        let known = self.extras.entry(self.leader(receiver)).or_insert(extras);
        let before = std::mem::replace(known, known.join(extras));
        (*known != before) | include(self.borrowed.entry(receiver).or_default(), borrowed)
    }

    pub fn pointee(&self, receiver: Value) -> Pointee {
        let Extras { ownership, address } = self.extras(receiver);
        let mut pointee = if ownership == Ownership::Never { Pointee::default() } else { Pointee::own(receiver) };
        if let Some(borrowed) = self.borrowed.get(&receiver).filter(|_| ownership != Ownership::Always) {
            include(&mut pointee.owners, borrowed);
        }
        Pointee { address, ..pointee }
    }
}
