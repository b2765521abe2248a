//! From tensors to buffers. Each op can use one of bufferization's ready-made models.

use std::ops::Range;

use purlin_bufferization::Bufferizable;
use purlin_bufferization::models::{BranchModel, DestinationModel, RegionBranchModel, YieldModel};
use purlin_interfaces::{DestinationStyle, Effect, EffectKind, Effects, MemoryEffects};
use purlin_ir::{Context, Ir, Op};

use crate::dialect::{IfZero, Repeat, Tally, Yield};

pub(crate) fn register(ctx: &mut Context) {
    ctx.attach::<dyn DestinationStyle, Tally>(&UpdatesCounts);
    ctx.attach::<dyn MemoryEffects, Tally>(&UpdatesCounts);
    ctx.attach::<dyn Bufferizable, Tally>(&DestinationModel::CAUTIOUS);
    ctx.attach::<dyn Bufferizable, Repeat>(&RegionBranchModel);
    ctx.attach::<dyn Bufferizable, Yield>(&YieldModel);
    ctx.attach::<dyn Bufferizable, IfZero>(&BranchModel);
}

struct UpdatesCounts;

impl DestinationStyle for UpdatesCounts {
    fn inits(&self, ir: &Ir, op: Op) -> Range<usize> {
        op.operand_range(ir, 1)
    }
}

impl MemoryEffects for UpdatesCounts {
    fn effects(&self, ir: &Ir, op: Op) -> Effects {
        let counts = Tally(op).counts(ir);
        let effects = [EffectKind::Read, EffectKind::Write].map(|kind| Effect::new(kind, counts));
        effects.into_iter().filter(|_| counts.ty(ir).is_memref(ir)).collect()
    }
}
