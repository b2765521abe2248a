//! Effects, subsets and ranges.

use purlin_interfaces::EffectKind::{Read, Write};
use purlin_interfaces::*;
use purlin_ir::number::Scalar;
use purlin_ir::{Context, Ir, Op, OpView, Use};

use purlin_value_bounds::{Facts, ValueBounds};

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
    ctx.attach::<dyn MemoryEffects, LaneAccess>(&lane_effects);
    ctx.attach::<dyn DestinationStyle, Scatter>(&InitOperand(0));
    let maskable =
        [Transfer::DEFS, &[Contract::DEF, OuterProduct::DEF, Reduction::DEF, MultiReduction::DEF, Gather::DEF]];
    ctx.attach_to::<dyn Placement>(&maskable.concat(), &MaskableModel);
    ctx.attach_to::<dyn CreatesPoison>(
        &[Extract::DEF, Insert::DEF, Shuffle::DEF, ScalableExtract::DEF],
        &may_create_poison,
    );
    ctx.attach::<dyn ValueBounds, VScale>(&|facts: &mut Facts, _, _| facts.at_least(1.into()));
    ctx.attach::<dyn ViewLike, TypeCast>(&ViewOfFirstOperand);
    ctx.attach::<dyn ScalarFunction, Fma>(&fused_multiply_add);
    ctx.attach_to::<dyn InferIntRange>(&[Extract::DEF, Insert::DEF], &moved_range);
    ctx.attach::<dyn InferIntRange, Rearranging>(&moved_range);
    ctx.attach::<dyn InferIntRange, Step>(&step_range);
    ctx.attach::<dyn InferIntRange, VScale>(&|_: &Ir, _, _: &[Option<IntRange>]| {
        Some(IntRange::of_indices(1, i64::MAX))
    });
}

/// Under a `vector.mask`, an op equals no other, and must stay there.
struct MaskableModel;

impl Placement for MaskableModel {
    fn is_tied_to_region(&self, ir: &Ir, op: Op) -> bool {
        Mask::around(ir, op).is_some()
    }
}

/// The only property of each of these ops lists positions, in which a negative number is dynamic or poison.
fn may_create_poison(ir: &Ir, op: Op) -> bool {
    op.properties(ir)[0]
        .and_then(|positions| positions.as_int_array(ir))
        .is_none_or(|positions| positions.iter().any(|&at| at < 0))
}

fn lane_effects(ir: &Ir, op: Op) -> Effects {
    let (kind, base) = (if LaneAccess(op).is_write(ir) { Write } else { Read }, LaneAccess(op).base(ir));
    base.ty(ir).is_memref(ir).then(|| Effect::new(kind, base)).into_iter().collect()
}

fn fused_multiply_add(_: &Ir, _: Op, operands: &[Scalar]) -> Option<Scalar> {
    Some(operands[0].as_float()?.mul_add(operands[1].as_float()?, operands[2].as_float()?).into())
}

fn is_on_tensor(ir: &Ir, op: Op) -> bool {
    Transfer(op).base(ir).ty(ir).is_tensor(ir)
}

/// A transfer checks only the dimensions that its vector runs along and that are not marked as in bounds, and those
/// only at their upper end.
fn transfer_is_in_bounds(ir: &Ir, op: Op) -> bool {
    let transfer = Transfer(op);
    let (shape, footprint) = (transfer.base(ir).ty(ir).shape(ir), transfer.footprint(ir));
    let is_checked = |dim: usize| {
        let along = transfer.permutation_map(ir).result_of_dim(dim);
        along.and_then(|along| transfer.in_bounds(ir).nth(along)) == Some(false)
            && is_valid_size(ir, transfer.indices(ir)[dim])
    };
    let fits = |dim| footprint.as_ref().is_some_and(|part| purlin_shaped::must_fit(ir, part, shape, dim));
    (0..shape.len()).all(|dim| is_checked(dim) || fits(dim))
}

fn transfer_effects(ir: &Ir, op: Op) -> Effects {
    let kind = if Transfer(op).is_write(ir) { Write } else { Read };
    (!is_on_tensor(ir, op)).then(|| Effect::new(kind, Transfer(op).base(ir))).into_iter().collect()
}

/// Each element of the result is one of an operand. Those after the vectors are positions.
fn moved_range(ir: &Ir, op: Op, operands: &[Option<IntRange>]) -> Option<IntRange> {
    let sources = if op.is::<Extract>(ir) {
        1
    } else if op.is::<Insert>(ir) {
        2
    } else {
        operands.len()
    };
    operands[1..sources].iter().try_fold(operands[0].clone()?, |all, next| Some(all.union(next.as_ref()?)))
}

fn step_range(ir: &Ir, op: Op, _: &[Option<IntRange>]) -> Option<IntRange> {
    let (size, scalable) = dimension(ir, op.result(ir, 0).ty(ir), 0);
    (!scalable).then(|| IntRange::of_indices(0, size - 1))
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
        require(!transfer.is_masked(ir) && transfer.permutation_map(ir).is_minor_identity())?;
        let shape = transfer.base(ir).ty(ir).shape(ir);
        transfer.footprint(ir).filter(|part| purlin_shaped::may_fit(&part.folded(ir), shape))
    }
}
