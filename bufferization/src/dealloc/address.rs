//! Tells at run time whether two buffers are in one allocation.
//!
//! Their aligned pointers say so, except after a `memref.view`, which moves the pointer. Where such a view is compared,
//! the pointer from before the view travels beside it as an `index`, through selects and along edges.

use purlin_interfaces::{SelectLike, view_source};
use purlin_ir::{Op, Rewriter, Value};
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
    /// An unknown op was given a moved pointer, so nothing can tell.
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

    /// Makes the choice of a select among the addresses of its operands too.
    pub fn carry_through(&mut self, rw: &mut Rewriter, select: Op) {
        let Some(model) = select.model::<dyn SelectLike>(rw) else { return };
        let [condition, first, second] = model.choices(rw, select);
        rw.before(select);
        let [first, second] = [first, second].map(|choice| self.of(rw, choice));
        let address = purlin_arith::Select::build(rw, condition, first, second).result(rw);
        self.0.get_or_insert_default().insert(select.result(rw, 0), address);
    }
}
