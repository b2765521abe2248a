//! The ops' models of the general interfaces.

use purlin_interfaces::EffectKind::{Allocate, Read, Write};
use purlin_interfaces::*;
use purlin_ir::{Attr, Context, Ir, Op, Rewriter, Values};

use crate::ops::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn MemoryEffects, CloneBuffer>(&EffectsOn(&[
        (Read, "input"),
        (Write, "output"),
        (Allocate, "output"),
    ]));
    ctx.attach::<dyn MemoryEffects, ToTensor>(&EffectsOn(&[(Read, "buffer")]));
    ctx.attach::<dyn MemoryEffects, MaterializeInDestination>(&writes_buffer);
    ctx.attach::<dyn MemoryEffects, ToBuffer>(&takes_storage);
    ctx.attach::<dyn MayFree, Dealloc>(&|ir: &Ir, op: Op| Values::from_slice(Dealloc(op).memrefs(ir)));
    ctx.attach::<dyn DestinationStyle, MaterializeInDestination>(&InitOperand(1));
    ctx.attach_to::<dyn ReifyShape>(&[AllocTensor::DEF, MaterializeInDestination::DEF], &Model);
    ctx.attach::<dyn Fold, ToTensor>(&tensor_round_trip);
    ctx.attach::<dyn Fold, ToBuffer>(&buffer_round_trip);
}

/// The write is the op's purpose, also where the destination is a tensor and nothing uses the result.
fn writes_buffer(ir: &Ir, op: Op) -> Effects {
    [Effect::new(Write, MaterializeInDestination(op).dest(ir))].into_iter().collect()
}

/// Bufferization gives a buffer that may be written storage of its own, so two such ops are not the same.
fn takes_storage(ir: &Ir, op: Op) -> Effects {
    let storage = Effect { resource: Resource("tensor storage"), ..Effect::new(Allocate, op.result(ir, 0)) };
    (!ToBuffer(op).read_only(ir)).then_some(storage).into_iter().collect()
}

/// Only if the two ops are adjacent, since the buffer could be written in between.
fn tensor_round_trip(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    let inverse = op.operand(ir, 0).defined_by::<ToBuffer>(ir).filter(|inverse| inverse.0.next(ir) == Some(op))?;
    Some(inverse.tensor(ir).into())
}

fn buffer_round_trip(ir: &Ir, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    Some(op.operand(ir, 0).defined_by::<ToTensor>(ir)?.buffer(ir).into())
}

struct Model;

impl ReifyShape for Model {
    fn reify_dim(&self, rw: &mut Rewriter, op: Op, _: usize, dim: usize) -> Option<Mixed> {
        let like = op.cast::<AllocTensor>(rw).map_or_else(|| Some(op.operand(rw, 1)), |alloc| alloc.copy(rw));
        match like {
            Some(like) => like.ty(rw).is_ranked(rw).then(|| size_of(rw, like, dim)),
            None => Some(Mixed::join(op.result(rw, 0).ty(rw).shape(rw), AllocTensor(op).dynamic_sizes(rw))[dim]),
        }
    }
}
