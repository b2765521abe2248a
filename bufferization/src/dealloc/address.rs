//! Tells at run time whether two buffers are in one allocation.
//!
//! Their aligned pointers say so, except after a `memref.view`, which moves the pointer. Where such a view is compared,
//! the pointer from before the view travels beside it as an `index`, through selects and along edges.

use purlin_arith::{CmpI, CmpIPredicate, Select};
use purlin_interfaces::view_source;
use purlin_ir::{Point, Rewriter, Value};
use purlin_memref::ExtractAlignedPointerAsIndex;
use rustc_hash::FxHashMap;

/// How the address of a value's allocation is found. Where paths meet, the later of two holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Address {
    /// It is the value's aligned pointer.
    #[default]
    Own,
    /// It has to travel beside the value.
    Carried,
    /// A moved pointer went through something that is no memref, or out of an unknown region, so nothing can tell.
    Lost,
}

/// The addresses that travel beside arguments and results. `None` where no moved pointer is compared.
pub(super) struct Addresses(pub Option<FxHashMap<Value, Value>>);

impl Addresses {
    /// Builds what gives the address of a buffer's allocation.
    pub fn of(&self, rw: &mut Rewriter, mut buffer: Value) -> Value {
        while let Some(carried) = &self.0 {
            if let Some(&address) = carried.get(&buffer) {
                return address;
            }
            let Some(source) = view_source(rw, buffer).filter(|source| source.ty(rw).is_memref(rw)) else { break };
            buffer = source;
        }
        ExtractAlignedPointerAsIndex::build(rw, buffer).pointer(rw)
    }

    /// Finds the address of a result that has the pointer of one of `choices`, or else one that is not moved.
    pub fn carry_to(&mut self, rw: &mut Rewriter, result: Value, choices: &[Value]) {
        rw.point = Point::after_definition(rw, result);
        let pointer = ExtractAlignedPointerAsIndex::build(rw, result).pointer(rw);
        let mut address = pointer;
        for &choice in choices {
            let moved = ExtractAlignedPointerAsIndex::build(rw, choice).pointer(rw);
            let is_chosen = CmpI::build(rw, pointer, moved, CmpIPredicate::Eq).result(rw);
            let original = self.of(rw, choice);
            address = Select::build(rw, is_chosen, original, address).result(rw);
        }
        self.0.get_or_insert_default().insert(result, address);
    }
}
