//! From tensors to buffers. Each op can use one of bufferization's ready-made models.

use purlin::bufferization::Bufferizable;
use purlin::bufferization::models::{BranchModel, DestinationModel, RegionBranchModel, YieldModel};
use purlin::interfaces::{DestinationStyle, Effect, EffectKind, Effects, InitOperand, MemoryEffects};
use purlin::prelude::*;

use crate::dialect::{IfZero, Repeat, Tally, Yield};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn DestinationStyle, Tally>(&InitOperand(1));
    ctx.attach::<dyn MemoryEffects, Tally>(&effects_of_tally);
    ctx.attach::<dyn Bufferizable, Tally>(&DestinationModel::CAUTIOUS);
    ctx.attach::<dyn Bufferizable, Repeat>(&RegionBranchModel);
    ctx.attach::<dyn Bufferizable, Yield>(&YieldModel);
    ctx.attach::<dyn Bufferizable, IfZero>(&BranchModel);
}

/// On a tensor it has none.
fn effects_of_tally(ir: &Ir, op: Op) -> Effects {
    let counts = Tally(op).counts(ir);
    let effects = [EffectKind::Read, EffectKind::Write].map(|kind| Effect::new(kind, counts));
    effects.into_iter().filter(|_| counts.ty(ir).is_memref(ir)).collect()
}
