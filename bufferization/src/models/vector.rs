//! Vector transfers work on buffers as they stand.

use purlin_ir::{Context, Ir, Op, Result, Rewriter, Use};
use purlin_vector::{TransferRead, TransferWrite};

use super::DestinationModel;
use crate::{BufferRoles, Bufferizable, Buffers, OperandRole, Summaries};

pub fn register(ctx: &mut Context) {
    purlin_vector::register(ctx);
    ctx.attach::<dyn Bufferizable, TransferRead>(&ReadModel);
    ctx.attach::<dyn Bufferizable, TransferWrite>(&DestinationModel {
        reads: |ir, base| !overwrites_all(ir, base),
        elementwise: |_, _| false,
    });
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

fn overwrites_all(ir: &Ir, base: Use) -> bool {
    let op = TransferWrite(base.user(ir));
    let (tensor, vector) = (op.base(ir).ty(ir), op.vector(ir).ty(ir));
    let covers = |(dim, size): (usize, &i64)| {
        let written = op.permutation_map(ir).result_of_dim(dim).map_or(1, |result| vector.shape(ir)[result]);
        (0..=written).contains(size) && op.indices(ir)[dim].constant_int(ir) == Some(0)
    };
    op.mask(ir).is_none() && tensor.shape(ir).iter().enumerate().all(covers)
}
