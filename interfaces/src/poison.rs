//! Poison: the result of an op whose promise was broken. It may be passed on, but branching on it, indexing with it or
//! dividing by it is undefined behaviour.

use purlin_ir::Limit;
use purlin_ir::number::Scalar;
use purlin_ir::{Ir, Op, Traits, Value};
use smallvec::{SmallVec, smallvec};

use crate::{Function, InferIntRange, IntRange, ScalarFunction, induction_of, local_range};

/// The values behind a value that are checked for poison. Past it, the value may be poison.
const POISON_SEARCH: Limit = Limit::new("poison-search", 32);

/// For an op that can give poison though none of its operands is: a sum marked `nsw`, or a shift. Any
/// `fn(&Ir, Op) -> bool` is a model of [`CreatesPoison::may_create_poison`].
pub trait CreatesPoison: Sync {
    /// Whether it does so for some operands.
    fn may_create_poison(&self, ir: &Ir, op: Op) -> bool;

    /// Whether these operands break what the op's flags promise. A fold may still give the wrapped result.
    fn breaks_promise(&self, _ir: &Ir, _op: Op, _operands: &[Scalar]) -> bool {
        false
    }
}

crate::interface!(CreatesPoison);

impl<F: Fn(&Ir, Op) -> bool + Sync> CreatesPoison for F {
    fn may_create_poison(&self, ir: &Ir, op: Op) -> bool {
        self(ir, op)
    }
}

/// Whether a value is not proved free of poison. What a caller passes to a function is taken to be defined; what comes
/// from memory, from a tensor or along an edge is not.
pub fn may_be_poison(ir: &Ir, value: Value) -> bool {
    let mut seen: SmallVec<[Value; 8]> = smallvec![value];
    let mut next = 0;
    while let Some(&value) = seen.get(next) {
        next += 1;
        let Some(op) = value.defining_op(ir) else {
            if is_function_argument(ir, value) || induction_of(ir, value).is_some() {
                continue;
            }
            return true;
        };
        let creates = op.model::<dyn CreatesPoison>(ir).is_some_and(|model| model.may_create_poison(ir, op));
        let is_computed = op.has(ir, Traits::CONSTANT) || op.model::<dyn ScalarFunction>(ir).is_some();
        if creates || !POISON_SEARCH.allows(seen.len()) || !(is_computed || op.model::<dyn InferIntRange>(ir).is_some())
        {
            return true;
        }
        for &operand in op.operands(ir) {
            // A size does not depend on the elements of its tensor.
            let is_measured = !is_computed && (operand.ty(ir).is_tensor(ir) || operand.ty(ir).is_memref(ir));
            if !is_measured && !seen.contains(&operand) {
                seen.push(operand);
            }
        }
    }
    false
}

fn is_function_argument(ir: &Ir, value: Value) -> bool {
    let entry = value.argument_of(ir).filter(|block| block.is_entry(ir));
    entry.and_then(|block| Function::of(ir, block.parent_op(ir)?)).is_some()
}

/// The [`local_range`] of a value that is not poison. A range says nothing about poison, which in compiled code is any
/// number: `addi %n, 1 overflow<nuw>` has no 0 in its range, and is 0 when it wraps.
pub fn defined_range(ir: &Ir, value: Value) -> Option<IntRange> {
    local_range(ir, value).filter(|_| !may_be_poison(ir, value))
}
