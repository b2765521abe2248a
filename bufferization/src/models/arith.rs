//! Constants become globals, and a choice between tensors becomes one between buffers.

use purlin_arith::{Constant, Select};
use purlin_ir::{Context, Ir, Op, Result, Rewriter, Use, Value, ensure};
use purlin_memref::GetGlobal;

use crate::{BufferRoles, Bufferizable, Buffers, OperandRole, Relation, Summaries, ValueRole};

pub fn register(ctx: &mut Context) {
    ctx.attach::<dyn Bufferizable, Constant>(&ConstantModel);
    ctx.attach::<dyn Bufferizable, Select>(&SelectModel);
    ctx.attach::<dyn Bufferizable, purlin_ub::Poison>(&PoisonModel);
}

struct ConstantModel;

impl BufferRoles for ConstantModel {
    fn value_role(&self, _: &Ir, _: &Summaries, _: Value) -> ValueRole {
        ValueRole { read_only: true, ..ValueRole::default() }
    }
}

impl Bufferizable for ConstantModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let ty = buffers.ty(rw, op.result(rw, 0));
        let value = Constant(op).value(rw);
        // A global's initial value has no encoding.
        let plain = purlin_memref::types::tensor_of(rw, ty);
        let value = if value.ty(rw) == Some(plain) { value } else { value.reshaped(rw, plain).unwrap_or(value) };
        let name = buffers.constant_global(rw, op, value, ty)?;
        let buffer = GetGlobal::build(rw, ty, name).result(rw);
        buffers.replace(rw, op, &[buffer])
    }
}

struct SelectModel;

impl BufferRoles for SelectModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        let op = Select(operand.user(ir));
        if op.condition(ir).ty(ir).is_shaped(ir) {
            OperandRole::read()
        } else {
            OperandRole::view(op.result(ir), Relation::Choice)
        }
    }
}

impl Bufferizable for SelectModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        if Select(op).condition(rw).ty(rw).is_shaped(rw) {
            return super::elements::elementwise(rw, buffers, op);
        }
        let ty = buffers.ty(rw, op.result(rw, 0));
        buffers.convert_operands(rw, op.operand_uses(rw).skip(1).map(|choice| (choice, ty)));
        buffers.retype(rw, op)
    }
}

/// Poison has no contents, like an empty tensor.
struct PoisonModel;

impl BufferRoles for PoisonModel {
    fn value_role(&self, _: &Ir, _: &Summaries, _: Value) -> ValueRole {
        ValueRole { undefined: true, ..ValueRole::default() }
    }
}

impl Bufferizable for PoisonModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        ensure!(op.result(rw, 0).ty(rw).is_ranked(rw), "needs a ranked tensor to be bufferized");
        let buffer = buffers.allocate(rw, op.result(rw, 0), |_, _| 0.into());
        buffers.replace(rw, op, &[buffer])
    }
}
