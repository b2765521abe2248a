//! Whether two memrefs may overlap, and whether an op may touch one.

use std::cell::RefCell;
use std::rc::Rc;

use purlin_interfaces::{EffectKind, Resource, all_effects, allocated_in};
use purlin_ir::{Ir, Op, Value};
use rustc_hash::FxHashMap;

use crate::{Origin, Scope, ViewFlow};

/// How two memrefs relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    /// They never overlap.
    No,
    /// They may overlap.
    May,
    /// They are the same.
    Must,
}

/// What an op may do to some memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ModRef {
    /// It may write or free it.
    pub modifies: bool,
    /// It may read it.
    pub reads: bool,
}

/// The buffers that a memref may be a part of.
struct Buffers {
    /// Allocated in this function. Sorted.
    local: Vec<Value>,
    /// Whether it may be one that existed before the function was called.
    external: bool,
    /// Whether it may be any at all.
    unknown: bool,
}

impl Buffers {
    fn from_origins(ir: &Ir, origins: Vec<Value>) -> Self {
        let mut buffers = Self { local: Vec::new(), external: false, unknown: false };
        for value in origins {
            match Origin::of(ir, value) {
                Origin::Allocation(own) => buffers.local.push(own),
                Origin::Argument(_) | Origin::Global(_) => buffers.external = true,
                // A reallocation may stay in place, but its source is then dead.
                Origin::Unknown(_) if allocated_in(ir, value).is_some() => buffers.local.push(value),
                Origin::Unknown(_) => buffers.unknown = true,
            }
        }
        buffers.local.sort_unstable();
        buffers
    }
}

/// Alias analysis within each function: different allocations do not overlap, and neither does an allocation with
/// memory that the function was given. Both memrefs of a question must be in one function.
pub struct Aliases {
    flow: ViewFlow,
    buffers: RefCell<FxHashMap<Value, Rc<Buffers>>>,
}

impl Aliases {
    /// The analysis of the memrefs in `root`.
    pub fn new(ir: &Ir, root: Op) -> Self {
        Self { flow: ViewFlow::new(ir, root, Scope::WithinFunctions), buffers: RefCell::default() }
    }

    fn buffers(&self, ir: &Ir, memref: Value) -> Rc<Buffers> {
        let find = || Rc::new(Buffers::from_origins(ir, self.flow.origins(memref)));
        self.buffers.borrow_mut().entry(memref).or_insert_with(find).clone()
    }

    /// How two memrefs relate.
    pub fn alias(&self, ir: &Ir, a: Value, b: Value) -> Alias {
        if a == b {
            return Alias::Must;
        }
        let (a, b) = (self.buffers(ir, a), self.buffers(ir, b));
        let share_allocation = || a.local.iter().any(|buffer| b.local.binary_search(buffer).is_ok());
        if a.unknown || b.unknown || (a.external && b.external) || share_allocation() { Alias::May } else { Alias::No }
    }

    /// What an op, with all that it holds, may do to the memory of a memref.
    pub fn mod_ref(&self, ir: &Ir, op: Op, memref: Value) -> ModRef {
        let mut found = ModRef::default();
        let is_known = all_effects(ir, op, |_, effect| {
            let may_touch = effect.resource == Resource::DEFAULT
                && effect.value.is_none_or(|value| self.alias(ir, value, memref) != Alias::No);
            found.reads |= may_touch && effect.kind == EffectKind::Read;
            found.modifies |= may_touch && matches!(effect.kind, EffectKind::Write | EffectKind::Free);
            true
        });
        if is_known { found } else { ModRef { modifies: true, reads: true } }
    }
}
