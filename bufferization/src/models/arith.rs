//! Constants become globals, and a choice between tensors becomes one between buffers.

use purlin_arith::{Constant, Select};
use purlin_ir::{Context, Ir, Op, Result, Rewriter, Use, Value, ensure};
use purlin_memref::GetGlobal;

use crate::{Bufferizable, Buffers, OperandRole, Relation, Summaries, ValueRole};

pub fn register(ctx: &mut Context) {
    ctx.attach::<dyn Bufferizable, Constant>(&ConstantModel);
    ctx.attach::<dyn Bufferizable, Select>(&SelectModel);
    ctx.attach::<dyn Bufferizable, purlin_arith::IndexCast>(&IndexCastModel);
}

struct ConstantModel;

impl Bufferizable for ConstantModel {
    fn value_role(&self, _: &Ir, _: &Summaries, _: Value) -> ValueRole {
        ValueRole { read_only: true, ..ValueRole::default() }
    }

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

impl Bufferizable for SelectModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        match operand.position(ir) {
            0 => OperandRole::read(),
            _ => OperandRole::view(operand.user(ir).result(ir, 0), Relation::Choice),
        }
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let is_scalar = !Select(op).condition(rw).ty(rw).is_shaped(rw);
        ensure!(is_scalar, "chooses element by element; run --convert-elementwise-to-linalg before bufferizing");
        let ty = buffers.ty(rw, op.result(rw, 0));
        buffers.convert_operands(rw, op.operand_uses(rw).skip(1).map(|choice| (choice, ty)));
        buffers.retype(rw, op)
    }
}

/// Elements may change their width, so they go to a new buffer one by one.
struct IndexCastModel;

impl Bufferizable for IndexCastModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let (source, result) = (op.operand(rw, 0), op.result(rw, 0));
        ensure!(result.ty(rw).is_ranked(rw), "needs a ranked tensor to be bufferized");
        let buffer = buffers.allocate(rw, result, |rw, dim| crate::emit::size(rw, source, dim));
        let element = result.ty(rw).element(rw);
        super::scf::for_each_index(rw, source, &mut Vec::new(), &mut |rw, indices| {
            let value = purlin_memref::Load::build(rw, source, indices).result(rw);
            let value = purlin_arith::IndexCast::build(rw, element, value).result(rw);
            purlin_memref::Store::build(rw, value, buffer, indices);
        });
        buffers.replace(rw, op, &[buffer])
    }
}
