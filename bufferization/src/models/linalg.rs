//! Linalg's ops work on buffers as they stand.

use purlin_ir::{Context, Ir, Use};
use purlin_linalg::{Softmax, Structured};

use super::DestinationModel;
use crate::Bufferizable;

pub fn register(ctx: &mut Context) {
    purlin_linalg::register(ctx);
    ctx.attach::<dyn Bufferizable, Structured>(&DestinationModel { reads, elementwise });
    ctx.attach::<dyn Bufferizable, Softmax>(&DestinationModel {
        reads: |ir, operand| operand.position(ir) == 0,
        elementwise: |_, _| false,
    });
}

/// An init is needed if the body reads it, or if the loops do not reach all its elements.
fn reads(ir: &Ir, operand: Use) -> bool {
    let (op, position) = (Structured(operand.user(ir)), operand.position(ir));
    let misses_elements = || {
        let map = op.map(ir, position);
        let shape = operand.value(ir).ty(ir).shape(ir);
        let has_long_constant =
            map.results().iter().zip(shape).any(|(index, size)| index.as_const().is_some() && *size != 1);
        // A loop that does not index the init may run no iteration, though the init has elements.
        let may_skip_all = || {
            let mut extents = op.static_extents(ir).into_iter().enumerate();
            extents.any(|(dim, extent)| extent <= 0 && map.result_of_dim(dim).is_none())
        };
        !map.is_identity() && (!map.is_projected_permutation(true) || has_long_constant || may_skip_all())
    };
    op.reads_operand(ir, position) || position >= op.num_inputs(ir) && misses_elements()
}

fn elementwise(ir: &Ir, operand: Use) -> bool {
    let op = Structured(operand.user(ir));
    op.map(ir, operand.position(ir)).is_identity() && op.is_all_parallel(ir)
}
