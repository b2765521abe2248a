//! Whether two memrefs may overlap, and whether an op may touch one.

use std::cell::RefCell;
use std::rc::Rc;

use purlin_interfaces::{EffectKind, Function, Resource, all_effects, is_effect_free};
use purlin_ir::{Ir, Op, Owner, Value};
use rustc_hash::FxHashMap;

use super::view_flow::is_allocated;
use crate::{Scope, ViewFlow};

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
        let (mut local, others): (Vec<Value>, Vec<Value>) = origins.into_iter().partition(|it| is_allocated(ir, *it));
        local.sort_unstable();
        let external = others.iter().filter(|origin| is_external(ir, **origin)).count();
        Self { local, external: external > 0, unknown: external < others.len() }
    }
}

/// Whether a memref's buffer existed before its function was called.
fn is_external(ir: &Ir, origin: Value) -> bool {
    match origin.owner(ir) {
        Owner::Block(block) => {
            block.is_entry(ir) && block.parent_op(ir).is_some_and(|op| Function::of(ir, op).is_some())
        }
        // An op that takes and touches nothing, like one that names a global, cannot know a local buffer.
        Owner::Op(op) => op.operands(ir).is_empty() && op.regions(ir).is_empty() && is_effect_free(ir, op),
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
