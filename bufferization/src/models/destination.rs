//! The model for any destination-style op that works on buffers as it does on tensors.

use purlin_interfaces::{Subset, tied_init, tied_result};
use purlin_ir::{Ir, Op, Result, Rewriter, Use, Values};

use crate::{BufferRoles, Bufferizable, Buffers, OperandRole, Summaries};

/// For an op with a model of `DestinationStyle` that, on buffers, writes to its inits and has no results.
pub struct DestinationModel {
    /// Whether the op needs an operand's contents. It does for an init of which it may leave an element as it was.
    pub reads: fn(&Ir, Use) -> bool,
    /// See [`OperandRole::elementwise`].
    pub elementwise: fn(&Ir, Use) -> bool,
}

impl DestinationModel {
    /// For an op that reads all its operands, in any order.
    pub const CAUTIOUS: Self = Self { reads: |_, _| true, elementwise: |_, _| false };
}

impl BufferRoles for DestinationModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        let reads = (self.reads)(ir, operand);
        let role = tied_result(ir, operand)
            .map_or_else(OperandRole::default, |result| OperandRole::destination(result, reads));
        let op = operand.user(ir);
        let subset = op.model::<dyn Subset>(ir).filter(|subset| subset.container(ir, op) == operand);
        let (part, replacement) = subset.map_or((None, None), |subset| (subset.slice(ir, op), subset.inserted(ir, op)));
        let (part, replacement) = (part.map(Box::new), replacement.map(|inserted| inserted.value(ir)));
        OperandRole { reads, part, replacement, elementwise: (self.elementwise)(ir, operand), ..role }
    }
}

impl Bufferizable for DestinationModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let inits: Values =
            op.results(rw).iter().filter_map(|result| tied_init(rw, *result)).map(|init| init.value(rw)).collect();
        buffers.drop_results(rw, op, &inits)
    }
}
