//! Effects, subsets and ranges.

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
    ctx.attach::<dyn DestinationStyle, TransferWrite>(&InitOperand(1));
    ctx.attach::<dyn InBounds, Transfer>(&transfer_is_in_bounds);
    ctx.attach::<dyn Subset, Transfer>(&TransferModel);
    ctx.attach_to::<dyn InferIntRange>(&[Broadcast::DEF, Extract::DEF], &|_: &Ir, _, operands: &[Option<IntRange>]| {
        operands[0].clone()
    });
    ctx.attach::<dyn InferIntRange, Insert>(&inserted_range);
}

fn is_on_tensor(ir: &Ir, op: Op) -> bool {
    Transfer(op).base(ir).ty(ir).is_tensor(ir)
}

/// A transfer checks only the dimensions that its vector runs along and that are not marked as in bounds.
fn transfer_is_in_bounds(ir: &Ir, op: Op) -> bool {
    let transfer = Transfer(op);
    let (shape, footprint) = (transfer.base(ir).ty(ir).shape(ir), transfer.footprint(ir));
    let is_checked = |dim| {
        let along = transfer.permutation_map(ir).result_of_dim(dim);
        along.and_then(|along| transfer.in_bounds(ir).nth(along)) == Some(false)
    };
    let fits = |dim| footprint.as_ref().is_some_and(|part| purlin_shaped::must_fit(ir, part, shape, dim));
    (0..shape.len()).all(|dim| is_checked(dim) || fits(dim))
}

fn transfer_effects(ir: &Ir, op: Op) -> Effects {
    let kind = if Transfer(op).is_write(ir) { Write } else { Read };
    (!is_on_tensor(ir, op)).then(|| Effect::new(kind, Transfer(op).base(ir))).into_iter().collect()
}

fn inserted_range(_: &Ir, _: Op, operands: &[Option<IntRange>]) -> Option<IntRange> {
    Some(operands[0].as_ref()?.union(operands[1].as_ref()?))
}

struct TransferModel;

impl Subset for TransferModel {
    fn container(&self, ir: &Ir, op: Op) -> Use {
        Transfer(op).base_use(ir)
    }

    fn inserted(&self, ir: &Ir, op: Op) -> Option<Use> {
        Transfer(op).is_write(ir).then(|| op.operand_use(ir, 0))
    }

    /// A mask leaves holes, a transposed vector is not the slice's elements in their order, and one that visibly sticks
    /// out has more.
    fn slice(&self, ir: &Ir, op: Op) -> Option<Slice> {
        let transfer = Transfer(op);
        require(transfer.mask(ir).is_none() && transfer.permutation_map(ir).is_minor_identity())?;
        let shape = transfer.base(ir).ty(ir).shape(ir);
        transfer.footprint(ir).filter(|part| purlin_shaped::may_fit(&part.folded(ir), shape))
    }
}
