//! Stack allocations as variables, for `--mem2reg` and `--sroa`.

use purlin_affine::Access;
use purlin_interfaces::{MemorySlot, OneOfRegions, PassThrough, SlotAccess, require};
use purlin_ir::{Context, Ir, Op, Rewriter, Type, Use, Value};

use crate::ops::{Alloca, AllocaScope, Load, Store};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn MemorySlot, Alloca>(&StackSlot);
    let accesses = [Load::DEF, Store::DEF, purlin_affine::Load::DEF, purlin_affine::Store::DEF];
    ctx.attach_to::<dyn SlotAccess>(&accesses, &ElementAccess);
    ctx.attach::<dyn PassThrough, AllocaScope>(&OneOfRegions);
}

struct StackSlot;

impl MemorySlot for StackSlot {
    fn held_type(&self, ir: &Ir, op: Op) -> Option<Type> {
        let ty = op.result(ir, 0).ty(ir);
        (ty.element_count(ir) == Some(1)).then(|| ty.element(ir))
    }

    fn build_part(&self, rw: &mut Rewriter, op: Op, _: u64) -> Option<Value> {
        let whole = op.result(rw, 0).ty(rw);
        let part = Type::memref(rw, &[], whole.element(rw), None, whole.memory_space(rw));
        Some(Alloca::build(rw, part, &[], &[]).memref(rw))
    }
}

struct ElementAccess;

impl SlotAccess for ElementAccess {
    fn slot(&self, ir: &Ir, op: Op) -> Use {
        op.operand_use(ir, usize::from(op.results(ir).is_empty()))
    }

    fn stored(&self, ir: &Ir, op: Op) -> Option<Value> {
        op.results(ir).is_empty().then(|| op.operand(ir, 0))
    }

    fn part(&self, ir: &Ir, op: Op) -> Option<u64> {
        let slot = self.slot(ir, op);
        let ty = slot.value(ir).ty(ir);
        // Under a layout, two indices may name one element.
        require(ty.layout(ir).is_none() && ty.element_count(ir)? > 1)?;
        let indices: Vec<i64> = match op.cast::<Access>(ir) {
            Some(access) => access.subscripts(ir).evaluate(ir)?,
            None => op.operands(ir)[slot.position(ir) + 1..]
                .iter()
                .map(|index| index.constant_int(ir))
                .collect::<Option<_>>()?,
        };
        let mut position = 0;
        for (index, &size) in indices.into_iter().zip(ty.shape(ir)) {
            require((0..size).contains(&index))?;
            position = position * size + index;
        }
        Some(position as u64)
    }

    fn redirect(&self, rw: &mut Rewriter, op: Op, slot: Value) {
        rw.before(op);
        let access = match self.stored(rw, op) {
            Some(value) => Store::build(rw, value, slot, &[]).0,
            None => Load::build(rw, slot, &[]).0,
        };
        rw.replace_op_with(op, access);
    }
}
