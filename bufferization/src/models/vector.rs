//! Vector transfers, gathers and scatters work on buffers as they stand.

use purlin_ir::{Context, Ir, Op, Point, Result, Rewriter, Use, Values};
use purlin_vector::{Gather, Mask, Scatter, Transfer, TransferRead, TransferWrite, Yield};

use super::{DestinationModel, Reader};
use crate::{BufferRoles, Bufferizable, Buffers, OperandRole, Relation, Summaries};

pub fn register(ctx: &mut Context) {
    purlin_vector::register(ctx);
    ctx.attach_to::<dyn Bufferizable>(&[TransferRead::DEF, Gather::DEF], &ReadModel);
    ctx.attach::<dyn Bufferizable, TransferWrite>(&DestinationModel {
        reads: |ir, base| !Transfer(base.user(ir)).overwrites_all(ir),
        elementwise: |_, _| false,
    });
    ctx.attach::<dyn Bufferizable, Scatter>(&DestinationModel::CAUTIOUS);
    ctx.attach::<dyn Bufferizable, Mask>(&Reader(|_, _, _| Ok(())));
    ctx.attach::<dyn Bufferizable, Yield>(&MaskYieldModel);
}

struct ReadModel;

impl BufferRoles for ReadModel {
    fn operand_role(&self, ir: &Ir, summaries: &Summaries, operand: Use) -> OperandRole {
        DestinationModel::CAUTIOUS.operand_role(ir, summaries, operand)
    }
}

impl Bufferizable for ReadModel {
    fn bufferize(&self, _: &mut Rewriter, _: &mut Buffers, _: Op) -> Result {
        Ok(())
    }
}

/// A masked write has no result on buffers, so its `vector.mask` is finished here, after it.
struct MaskYieldModel;

impl BufferRoles for MaskYieldModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        let Some(mask) = Mask::around(ir, operand.user(ir)) else { return OperandRole::read() };
        OperandRole {
            must_be_in_place: true,
            ..OperandRole::view(mask.0.result(ir, operand.position(ir)), Relation::Same)
        }
    }
}

impl Bufferizable for MaskYieldModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let Some(mask) = Mask::around(rw, op) else { purlin_ir::bail!("needs a 'vector.mask' around it") };
        // Only the masked op may stay. Its neighbours make the new buffer of a write that is out of place.
        let is_preparation = |other: &Op| *other != op && purlin_vector::expected_mask_type(rw, *other).is_none();
        for other in mask.region(rw).ops(rw).filter(is_preparation).collect::<Vec<_>>() {
            rw.move_op(other, Point::Before(mask.0));
        }
        let yielded = Values::from_slice(op.operands(rw));
        rw.set_operands(op, &[]);
        buffers.drop_results(rw, mask.0, &yielded)
    }
}
