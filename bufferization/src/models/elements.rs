//! Elementwise ops have no form on buffers, and so become loops.

use purlin_ir::{Context, Op, OpState, Result, Rewriter, Traits, Value, Values, ensure};
use purlin_memref::{Load, Store};

use super::Reader;
use super::scf::for_each_index;
use crate::{Bufferizable, Buffers, emit};

/// For any op with `Traits::ELEMENTWISE`: it runs on each element, into new buffers.
pub static ELEMENTWISE_MODEL: Reader = Reader(elementwise);

pub fn register(ctx: &mut Context) {
    ctx.attach_by_traits::<dyn Bufferizable>(Traits::ELEMENTWISE, &ELEMENTWISE_MODEL);
}

pub fn load(rw: &mut Rewriter, buffer: Value, indices: &[Value]) -> Value {
    Load::build(rw, buffer, indices).result(rw)
}

pub fn elementwise(rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
    map_elements(rw, buffers, op, |rw, mut state| {
        state.attrs.clear();
        rw.create(state)
    })
}

/// `scalar` builds the op for one element, from the op's own parts with elements in place of buffers.
pub fn map_elements(
    rw: &mut Rewriter,
    buffers: &mut Buffers,
    op: Op,
    scalar: fn(&mut Rewriter, OpState) -> Op,
) -> Result {
    let like =
        op.operands(rw).iter().copied().find(|operand| operand.ty(rw).is_memref(rw) && operand.ty(rw).is_ranked(rw));
    let Some(like) = like else { purlin_ir::bail!("needs a ranked tensor to be bufferized") };
    ensure!(op.result_types(rw).iter().all(|ty| ty.is_ranked(rw)), "needs ranked results to be bufferized");
    let results = Values::from_slice(op.results(rw));
    let outputs: Values =
        results.into_iter().map(|result| buffers.allocate(rw, result, |rw, dim| emit::size(rw, like, dim))).collect();
    for_each_index(rw, like, &mut Vec::new(), &mut |rw, indices| {
        let mut state = OpState::like(rw, op);
        state.result_types.iter_mut().for_each(|ty| *ty = ty.element(rw));
        for operand in &mut state.operands {
            *operand = if operand.ty(rw).is_memref(rw) { load(rw, *operand, indices) } else { *operand };
        }
        let element = scalar(rw, state);
        for (position, &output) in outputs.iter().enumerate() {
            Store::build(rw, element.result(rw, position), output, indices);
        }
    });
    buffers.replace(rw, op, &outputs)
}
