//! Where affine ops, and the values that their maps use, may be moved.

use purlin_interfaces::{Call, MemoryEffects, Placement, own_effects};
use purlin_ir::{Context, Ir, Op, Region, Traits, Type, Value};

use crate::ops::*;
use crate::{Access, Role, Roles, scope_of};

pub(crate) fn register(ctx: &mut Context) {
    let has_maps = |def: &&purlin_ir::OpDef| ![Yield::DEF, DelinearizeIndex::DEF, LinearizeIndex::DEF].contains(def);
    ctx.attach_to::<dyn Placement>(&OPS.iter().copied().filter(has_maps).collect::<Vec<_>>(), &AffinePlacement);
}

struct AffinePlacement;

impl Placement for AffinePlacement {
    /// At the top of a scope every value is a symbol, as in the callee. Inside an affine op, each index that comes from
    /// the top of the callee must still have the role that the map gives it.
    fn can_be_inlined(&self, ir: &Ir, op: Op, call: Op) -> bool {
        let Some(holder) = call.parent_op(ir) else { return false };
        if holder.has(ir, Traits::AFFINE_SCOPE) {
            return true;
        }
        let dims = op
            .cast::<Access>(ir)
            .map(|access| access.subscripts(ir))
            .or_else(|| Some(op.cast::<MapOp>(ir)?.applied(ir)));
        let needed = |value: Value| match &dims {
            Some(applied) if !applied.operands[applied.map.num_dims()..].contains(&value) => Role::Dim,
            _ => Role::Symbol,
        };
        let mut indices = op.operands(ir).iter().copied().filter(|operand| operand.ty(ir) == Type::INDEX);
        holder.dialect(ir) == "affine" && indices.all(|index| role_after_inlining(ir, index, op, call) >= needed(index))
    }

    fn accepts_inlining(&self, ir: &Ir, _: Op, body: Region) -> bool {
        let states_effects = |op: Op| op.regions(ir).is_empty() || op.model::<dyn MemoryEffects>(ir).is_some();
        let has_no_effect =
            |op: Op| states_effects(op) && own_effects(ir, op).is_some_and(|effects| effects.is_empty());
        body.ops(ir).all(|op| op.is::<Access>(ir) || has_no_effect(op))
    }

    fn pins_indices(&self, _: &Ir, _: Op) -> bool {
        true
    }
}

/// The role that an index of `user` is sure to have once the function around both replaces `call`.
fn role_after_inlining(ir: &Ir, index: Value, user: Op, call: Op) -> Role {
    let is_argument = index.argument_of(ir).is_some() && index.parent_region(ir) == scope_of(ir, user);
    match (call.model::<dyn Call>(ir), index.defining_op(ir)) {
        (Some(model), _) if is_argument => match call.operands(ir)[model.arguments(ir, call)].get(index.position(ir)) {
            Some(&passed) => Roles::default().role(ir, passed, scope_of(ir, call)),
            None => Role::Other,
        },
        (_, Some(op)) if op.has(ir, Traits::CONSTANT) => Role::Symbol,
        // Its own operands are checked in their turn.
        (_, Some(op)) if op.is::<Apply>(ir) => Role::Dim,
        _ => Role::Other,
    }
}
