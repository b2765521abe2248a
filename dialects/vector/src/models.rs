//! Effects, subsets and ranges.

use std::ops::Range;

use purlin_interfaces::EffectKind::{Read, Write};
use purlin_interfaces::*;
use purlin_ir::{Context, Ir, Op, Use};

use crate::*;

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn MemoryEffects, Load>(&EffectsOn(&[(Read, "base")]));
    ctx.attach::<dyn MemoryEffects, Store>(&EffectsOn(&[(Write, "base")]));
    ctx.attach::<dyn MemoryEffects, Print>(&EffectsOn(&[(Write, "")]));
    ctx.attach::<dyn MemoryEffects, Transfer>(&transfer_effects);
    ctx.attach::<dyn Speculation, Transfer>(&is_on_tensor);
    ctx.attach::<dyn DestinationStyle, TransferWrite>(&TransferModel);
    ctx.attach::<dyn Subset, Transfer>(&TransferModel);
    ctx.attach_to::<dyn InferIntRange>(&[Broadcast::DEF, Extract::DEF], &|_: &Ir, _, operands: &[Option<IntRange>]| {
        operands[0].clone()
    });
    ctx.attach::<dyn InferIntRange, Insert>(&inserted_range);
}

fn is_on_tensor(ir: &Ir, op: Op) -> bool {
    Transfer(op).base(ir).ty(ir).is_tensor(ir)
}

fn transfer_effects(ir: &Ir, op: Op) -> Effects {
    let kind = if Transfer(op).is_write(ir) { Write } else { Read };
    (!is_on_tensor(ir, op)).then(|| Effect::new(kind, Transfer(op).base(ir))).into_iter().collect()
}

fn inserted_range(_: &Ir, _: Op, operands: &[Option<IntRange>]) -> Option<IntRange> {
    Some(operands[0].as_ref()?.union(operands[1].as_ref()?))
}

struct TransferModel;

impl DestinationStyle for TransferModel {
    fn inits(&self, _: &Ir, _: Op) -> Range<usize> {
        1..2
    }
}

impl Subset for TransferModel {
    fn container(&self, ir: &Ir, op: Op) -> Use {
        Transfer(op).base_use(ir)
    }

    fn inserted(&self, ir: &Ir, op: Op) -> Option<Use> {
        Transfer(op).is_write(ir).then(|| op.operand_use(ir, 0))
    }

    /// A mask leaves holes, and a transposed vector is not the slice's elements in their order.
    fn slice(&self, ir: &Ir, op: Op) -> Option<Slice> {
        let transfer = Transfer(op);
        transfer
            .footprint(ir)
            .filter(|_| transfer.mask(ir).is_none() && transfer.permutation_map(ir).is_minor_identity())
    }
}
