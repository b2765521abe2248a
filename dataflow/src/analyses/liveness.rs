//! Which values something observable depends on.

use purlin_interfaces::{Function, is_removable};
use purlin_ir::{Ir, Op, Traits, Use, Value};

use crate::{BackwardFacts, SparseBackward};

/// A value is live if an effect, a branch or the result of a function that others may call depends on it.
pub struct Liveness;

impl Liveness {
    /// Whether an op has to stay: it has an effect, or a live result.
    pub fn is_needed(ir: &Ir, op: Op, facts: &BackwardFacts<bool>) -> bool {
        op.results(ir).iter().any(|&result| *facts.get(result)) || !is_removable(ir, op)
    }
}

impl SparseBackward for Liveness {
    type Fact = bool;

    fn escaped(&self, _: &Ir, _: Value) -> bool {
        true
    }

    fn transfer(&self, ir: &Ir, operand: Use, facts: &BackwardFacts<bool>) -> bool {
        let user = operand.user(ir);
        let is_exit = user.has(ir, Traits::TERMINATOR) && user.successors(ir).is_empty();
        match user.parent_op(ir).filter(|_| is_exit) {
            // A return that has no edge is in a function that nothing calls.
            Some(parent) if Function::of(ir, parent).is_some() => !user.has(ir, Traits::RETURN_LIKE),
            Some(parent) if facts.solution().graph().is_join(parent) => Self::is_needed(ir, parent, facts),
            _ => Self::is_needed(ir, user, facts),
        }
    }
}
