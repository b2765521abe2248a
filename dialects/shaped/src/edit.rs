//! Steps that many patterns take.

use purlin_interfaces::{Mixed, MixedList, require};
use purlin_ir::Limit;
use purlin_ir::{Ir, Op, OpState, Rewriter, Shape, Type, Value, Values};

/// The updates of a tensor or a vector that a canonical form looks past. Past it, the op stays.
pub const UPDATE_CHAIN: Limit = Limit::new("update-chain", 128);

/// The value that a chain leads back to from `end`, which may be that itself; `None` if it is over [`UPDATE_CHAIN`] long.
pub fn start_of_chain(end: Value, before: impl Fn(Value) -> Option<Value>) -> Option<Value> {
    let chain = std::iter::successors(Some(end), |&value| before(value)).take(UPDATE_CHAIN.get() + 1);
    chain.enumerate().last().filter(|(steps, _)| UPDATE_CHAIN.allows(steps + 1)).map(|(_, origin)| origin)
}

/// Replaces, in place, each operand for which `uncast` has an answer. It is `None` if there is none.
pub fn absorb_casts(rw: &mut Rewriter, op: Op, uncast: impl Fn(&Ir, usize, Value) -> Option<Value>) -> Option<()> {
    let mut changed = false;
    for position in 0..op.operands(rw).len() {
        if let Some(source) = uncast(rw, position, op.operand(rw, position)) {
            rw.set_operand(op, position, source);
            changed = true;
        }
    }
    require(changed)
}

/// Creates an op like `op` with other operands and result types, and moves the regions of `op` into it.
pub fn rebuild(rw: &mut Rewriter, op: Op, operands: &[Value], result_types: &[Type]) -> Op {
    let mut state = OpState::like(rw, op);
    (state.operands, state.result_types) = (operands.into(), result_types.into());
    let new = rw.create(state);
    for position in 0..op.regions(rw).len() {
        rw.move_blocks(op.region(rw, position), new.region(rw, position), None);
    }
    new
}

/// Moves into `ty` those of its dynamic `sizes` that are valid constants, and returns it with the remaining sizes.
/// It is `None` if there are no such constants.
pub fn fold_dynamic_sizes(ir: &Ir, ty: Type, sizes: &[Value]) -> Option<(Type, Values)> {
    let fold = |size: &Mixed| size.folded_if(ir, |size| size >= 0);
    let (shape, remaining): (Shape, _) =
        Mixed::split(&Mixed::join(ty.shape(ir), sizes).iter().map(fold).collect::<MixedList>());
    (remaining.len() < sizes.len()).then(|| (ty.with_shape(ir, &shape), remaining))
}
