//! The ops that stand between tensors and buffers.

use purlin_bufferization_ops::{AllocTensor, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor};
use purlin_ir::{Context, Ir, Op, Result, Rewriter, Type, Use, Value, ensure};

use crate::explain::give_reason;
use crate::{BufferRoles, BufferTypes, Bufferizable, Buffers, OperandRole, Summaries, ValueRole, emit};

pub fn register(ctx: &mut Context) {
    ctx.attach::<dyn Bufferizable, AllocTensor>(&AllocModel);
    ctx.attach::<dyn Bufferizable, DeallocTensor>(&DeallocModel);
    ctx.attach::<dyn Bufferizable, MaterializeInDestination>(&MaterializeModel);
    ctx.attach::<dyn Bufferizable, ToTensor>(&ToTensorModel);
    ctx.attach::<dyn Bufferizable, ToBuffer>(&ToBufferModel);
}

/// Allocates a result whose open sizes are `sizes`, in order.
pub fn allocate_with(rw: &mut Rewriter, buffers: &mut Buffers, result: Value, sizes: &[Value]) -> Value {
    let mut sizes = sizes.iter();
    buffers.allocate(rw, result, |_, _| (*sizes.next().expect("a size for each open dimension")).into())
}

struct AllocModel;

impl BufferRoles for AllocModel {
    fn value_role(&self, ir: &Ir, _: &Summaries, value: Value) -> ValueRole {
        let undefined = value.defined_by::<AllocTensor>(ir).is_some_and(|op| op.copy(ir).is_none());
        ValueRole { undefined, ..ValueRole::default() }
    }
}

impl Bufferizable for AllocModel {
    fn buffer_type(&self, types: &BufferTypes, value: Value) -> Result<Option<Type>> {
        let Some(op) = value.defined_by::<AllocTensor>(types) else { return Ok(None) };
        let copied = op.op().operand_uses(types).find(|operand| Some(operand.value(types)) == op.copy(types));
        let space = match (op.memory_space(types), copied) {
            (Some(space), _) => Some(space),
            (None, Some(copied)) => types.of_operand(copied)?.memory_space(types),
            (None, None) => return Ok(None),
        };
        Ok(Some(emit::contiguous_type(types, value.ty(types), space)))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let (result, sizes) = (op.result(rw, 0), op.operand_group(rw, 0).to_vec());
        let buffer = match AllocTensor(op).copy(rw) {
            None => allocate_with(rw, buffers, result, &sizes),
            Some(_) if result.is_unused(rw) => {
                rw.erase_op(op);
                return Ok(());
            }
            Some(source) => {
                let buffer = buffers.allocate(rw, result, |rw, dim| emit::size(rw, source, dim));
                let copy = emit::copy(rw, source, buffer);
                give_reason(rw, copy, "the input asks for it");
                buffer
            }
        };
        buffers.replace(rw, op, &[buffer])
    }
}

struct DeallocModel;

impl BufferRoles for DeallocModel {
    fn operand_role(&self, _: &Ir, _: &Summaries, _: Use) -> OperandRole {
        OperandRole { frees: true, ..OperandRole::read() }
    }
}

impl Bufferizable for DeallocModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        purlin_memref::Dealloc::build(rw, op.operand(rw, 0));
        buffers.replace(rw, op, &[])
    }
}

struct MaterializeModel;

impl BufferRoles for MaterializeModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        let role = match operand.user(ir).results(ir) {
            [result] if operand.position(ir) == 1 => {
                OperandRole { must_be_in_place: true, ..OperandRole::destination(*result, false) }
            }
            _ => OperandRole::read(),
        };
        OperandRole { elementwise: true, ..role }
    }
}

impl Bufferizable for MaterializeModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let (source, dest) = (op.operand(rw, 0), op.operand(rw, 1));
        if source != dest {
            let copy = emit::copy(rw, source, dest);
            give_reason(rw, copy, "the value was not computed in its destination");
        }
        buffers.replace(rw, op, &[dest][..op.results(rw).len()])
    }
}

struct ToTensorModel;

impl BufferRoles for ToTensorModel {
    /// With no `restrict`, other tensors may have this buffer too, so nothing may write to it.
    fn value_role(&self, ir: &Ir, _: &Summaries, value: Value) -> ValueRole {
        let is_own = value.defined_by::<ToTensor>(ir).is_some_and(|op| op.writable(ir) && op.restrict(ir));
        ValueRole { read_only: !is_own, ..ValueRole::default() }
    }
}

impl Bufferizable for ToTensorModel {
    fn buffer_type(&self, types: &BufferTypes, value: Value) -> Result<Option<Type>> {
        let Some(op) = value.defined_by::<ToTensor>(types) else { return Ok(None) };
        let is_trusted = op.restrict(types) || value.is_unused(types) || types.options.copy_before_write;
        ensure!(is_trusted, "needs 'restrict', since the analysis cannot see which other tensors share its buffer");
        Ok(Some(op.buffer(types).ty(types)))
    }

    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        buffers.replace(rw, op, &[op.operand(rw, 0)])
    }
}

struct ToBufferModel;

impl BufferRoles for ToBufferModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        OperandRole { writes: !ToBuffer(operand.user(ir)).read_only(ir), ..OperandRole::read() }
    }
}

impl Bufferizable for ToBufferModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let (buffer, ty) = (op.operand(rw, 0), op.result(rw, 0).ty(rw));
        // The tensor stays a tensor: this op does the job of the one that was just made for it.
        if let Some(made) = buffer.defined_by::<ToBuffer>(rw).filter(|_| buffer.only_use(rw).is_some()) {
            rw.set_operand(op, 0, made.tensor(rw));
            rw.erase_op(made.op());
            return Ok(());
        }
        let converted = buffers.convert(rw, buffer, ty);
        buffers.replace(rw, op, &[converted])
    }
}
