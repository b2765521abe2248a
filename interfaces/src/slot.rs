//! Memory that stands for a variable, and what it takes to turn that variable into values.

use purlin_ir::{Ir, Op, Rewriter, Type, Use, Value};

/// An op whose one result is fresh memory that ends with its scope, such as a stack allocation.
#[doc(alias = "PromotableAllocationOpInterface", alias = "DestructurableAllocationOpInterface")]
pub trait MemorySlot: Sync {
    /// The type of the one value that the memory holds; `None` if it holds more or fewer.
    fn held_type(&self, ir: &Ir, op: Op) -> Option<Type>;

    /// Builds a slot for one part of the memory, which [`SlotAccess::part`] has named.
    fn build_part(&self, _rw: &mut Rewriter, _op: Op, _part: u64) -> Option<Value> {
        None
    }
}

crate::interface!(MemorySlot);

/// An op that only loads one value from memory, as its one result, or only stores one.
#[doc(alias = "PromotableMemOpInterface", alias = "DestructurableAccessorOpInterface")]
pub trait SlotAccess: Sync {
    /// The operand that is the memory.
    fn slot(&self, ir: &Ir, op: Op) -> Use;

    /// The value that is stored, if this is a store.
    fn stored(&self, ir: &Ir, op: Op) -> Option<Value>;

    /// The number of the part that is accessed, if the memory has several, and it is always the same one.
    fn part(&self, _ir: &Ir, _op: Op) -> Option<u64> {
        None
    }

    /// Makes the op access a slot that holds only its [`part`](SlotAccess::part).
    fn redirect(&self, _rw: &mut Rewriter, _op: Op, _slot: Value) {}
}

crate::interface!(SlotAccess);

/// The access that a use of some memory is, unless the memory's address goes anywhere.
pub fn slot_access(ir: &Ir, operand: Use) -> Option<&'static dyn SlotAccess> {
    let op = operand.user(ir);
    op.model::<dyn SlotAccess>(ir).filter(|access| access.slot(ir, op) == operand)
}

/// An op that runs its regions one at a time, and can pass more values through them.
pub trait PassThrough: Sync {
    /// Prepares for one more value of each type of `inits`, and returns whether the regions get arguments for them.
    ///
    /// A loop appends `inits` to its operands, and arguments to each region. Any other op only makes sure that every
    /// path through it runs a region. The caller appends the results, and the operands of the regions' terminators.
    fn make_room(&self, rw: &mut Rewriter, op: Op, inits: &[Value]) -> bool;
}

crate::interface!(PassThrough);

/// The model of [`PassThrough`] for an op that runs exactly one of its regions, or skips one that is empty.
pub struct OneOfRegions;

impl PassThrough for OneOfRegions {
    fn make_room(&self, rw: &mut Rewriter, op: Op, _: &[Value]) -> bool {
        if let Some(terminator) = op.def(rw).hooks.terminator {
            for position in 0..op.regions(rw).len() {
                rw.ensure_terminator(op.region(rw, position), terminator);
            }
        }
        false
    }
}

/// The model of [`PassThrough`] for a loop whose last declared operand is its inits, and each of whose regions takes
/// the carried values last.
pub struct CarriedLast;

impl PassThrough for CarriedLast {
    fn make_room(&self, rw: &mut Rewriter, op: Op, inits: &[Value]) -> bool {
        let group = op.def(rw).signature.operands.len() - 1;
        rw.set_operand_group(op, group, &[op.operand_group(rw, group), inits].concat());
        for position in 0..op.regions(rw).len() {
            for init in inits {
                rw.add_argument(op.region(rw, position).entry(rw), init.ty(rw));
            }
        }
        true
    }
}
