//! The ops between tensors and buffers.

use purlin_bufferization_ops::*;
use purlin_ir::{Context, Op};

use super::models;
use super::shared::{nothing, one};
use crate::{Data, Datum, Machine, Place, Run};

pub fn register(ctx: &mut Context) {
    purlin_bufferization_ops::register(ctx);
    models!(ctx, AllocTensor => alloc_tensor, DeallocTensor => nothing, MaterializeInDestination => materialize);
    models!(ctx, ToTensor => to_tensor, ToBuffer => to_buffer, CloneBuffer => clone, Dealloc => dealloc);
}

fn alloc_tensor(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, op) = (m.ir, AllocTensor(op));
    match op.copy(ir) {
        Some(copied) => one(m.get(copied).clone()),
        None => one(m.filled(&m.shape_with(op.result(ir).ty(ir), op.dynamic_sizes(ir))?, m.poison())?),
    }
}

fn materialize(m: &mut Machine, op: Op) -> Run<Data> {
    let [source, mut dest] = [0, 1].map(|position| m.take(op.operand_use(m.ir, position)));
    m.assign(&source, &mut dest)?;
    one(dest)
}

fn to_tensor(m: &mut Machine, op: Op) -> Run<Data> {
    let buffer = m.get(op.operand(m.ir, 0)).clone();
    let allocation = m.view_of(&buffer)?.allocation;
    let allocation = &mut m.memory.allocations[allocation];
    allocation.is_given_up |= ToTensor(op).writable(m.ir);
    allocation.backs_tensor = true;
    one(m.contents(buffer)?)
}

/// Which buffer a tensor has is not settled until bufferization, so here it gets a new one.
fn to_buffer(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, tensor) = (m.ir, m.get(op.operand(m.ir, 0)).clone());
    if !matches!(tensor, Datum::Array(_)) {
        return Err(m.not_a_number(&tensor));
    }
    let place = if ToBuffer(op).read_only(ir) { Place::Constant } else { Place::Foreign };
    one(m.buffer_of(op.result(ir, 0).ty(ir), &tensor, place)?)
}

fn clone(m: &mut Machine, op: Op) -> Run<Data> {
    let (source, ty) = (m.get(op.operand(m.ir, 0)).clone(), op.result(m.ir, 0).ty(m.ir));
    let sizes = m.view_of(&source)?.sizes.clone();
    let fits = ty.ranked_shape(m.ir).is_none_or(|shape| {
        shape.iter().zip(&sizes).all(|(&typed, &size)| typed == purlin_ir::DYNAMIC || typed == size)
    });
    m.require(fits, format_args!("has the sizes {sizes:?}, which do not fit its result"))?;
    let mut new = m.allocate(ty, &sizes, Place::Heap)?.into();
    m.copy(&source, &mut new, ty.element(m.ir))?;
    one(new)
}

fn dealloc(m: &mut Machine, op: Op) -> Run<Data> {
    let (ir, op) = (m.ir, Dealloc(op));
    let allocation = |m: &Machine, buffer: &purlin_ir::Value| m.view_of(m.get(*buffer)).map(|view| view.allocation);
    let retained = op.retained(ir).iter().map(|buffer| allocation(m, buffer)).collect::<Run<Vec<_>>>()?;
    let mut owned = Vec::new();
    for (buffer, condition) in op.memrefs(ir).iter().zip(op.conditions(ir)) {
        let number = allocation(m, buffer)?;
        if m.holds(*condition)? && !owned.contains(&number) {
            owned.push(number);
            if !retained.contains(&number) {
                m.free(&m.get(*buffer).clone())?;
            }
        }
    }
    Ok(retained.iter().map(|number| Datum::bool(owned.contains(number))).collect())
}
