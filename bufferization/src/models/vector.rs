//! Vector transfers work on buffers as they stand.

use purlin_ir::{Context, Ir, Use};
use purlin_vector::{TransferRead, TransferWrite};

use super::{DestinationModel, Reader};
use crate::Bufferizable;

pub fn register(ctx: &mut Context) {
    purlin_vector::register(ctx);
    ctx.attach::<dyn Bufferizable, TransferRead>(&Reader(|_, _, _| Ok(())));
    ctx.attach::<dyn Bufferizable, TransferWrite>(&DestinationModel {
        reads: |ir, base| !overwrites_all(ir, base),
        elementwise: |_, _| false,
    });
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
