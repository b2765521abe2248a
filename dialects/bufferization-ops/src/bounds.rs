//! What the ops say about indices and sizes, for value bounds.

use purlin_interfaces::Mixed;
use purlin_ir::{Context, Op};
use purlin_value_bounds::{Facts, Quantity, ValueBounds};

use crate::{AllocTensor, CloneBuffer, ToBuffer, ToTensor};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach_to::<dyn ValueBounds>(&[AllocTensor::DEF, CloneBuffer::DEF, ToBuffer::DEF, ToTensor::DEF], &size);
}

fn size(facts: &mut Facts, op: Op, subject: Quantity) {
    let (ir, Quantity::Size(value, dim)) = (facts.ir, subject) else { return };
    match op.cast::<AllocTensor>(ir).filter(|alloc| alloc.copy(ir).is_none()) {
        Some(alloc) => facts.is(Mixed::join(value.ty(ir).shape(ir), alloc.dynamic_sizes(ir))[dim]),
        None => facts.is(subject.of(op.operand(ir, 0))),
    }
}
