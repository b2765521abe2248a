//! Gives each user of a cheap tensor its own, made just before it, instead of a copy of a shared one.

use purlin_interfaces::{Function, LoopLike, Subset, tied_result};
use purlin_ir::{Attr, Ir, Mapping, Op, Point, Rewriter, Traits, Type, Use, Value};
use purlin_linalg::Structured;
use purlin_tensor::{Empty, ExtractSlice, Splat};

/// Exporters and CSE share one `tensor.empty` or `linalg.fill` among hundreds of ops.
pub(super) fn recompute_shared_destinations(rw: &mut Rewriter, root: Op) {
    let cheap = super::candidates(rw, root, |op| is_cheap(rw, op));
    // Last first, so that a fill's copies are among the users of its empty by the time that comes up.
    for op in cheap.into_iter().rev() {
        let value = op.result(rw, 0);
        // A tensor whose slices are taken out to be put back is best updated where it is.
        let is_tiled = value.users(rw).any(|user| user.is::<ExtractSlice>(rw)) && op.constant(rw).is_none();
        let wants_own = |operand: &Use| !is_tiled && (op.is::<Empty>(rw) || is_overwritten(rw, *operand));
        for operand in value.uses(rw).filter(wants_own).collect::<Vec<_>>() {
            let Some(user) = super::outside_terminator(rw, operand.user(rw)) else {
                continue;
            };
            if op.constant(rw).is_none() && value.only_use(rw).is_some() && user.parent_block(rw) == op.parent_block(rw)
            {
                rw.move_op(op, Point::Before(user));
            } else {
                rw.point = Point::Before(user);
                let own = recompute(rw, op);
                rw.set_use(operand, own);
            }
        }
        if value.is_unused(rw) {
            rw.erase_op(op);
        }
    }
}

/// Whether making the op's one result again costs no more than copying it, and keeps no large tensor alive.
fn is_cheap(ir: &Ir, op: Op) -> bool {
    let [result] = *op.results(ir) else { return false };
    let spreads = |op: Structured| {
        let is_small = |input: &Value| input.ty(ir).rank(ir) < result.ty(ir).rank(ir) || !input.ty(ir).is_shaped(ir);
        op.inputs(ir).iter().all(is_small)
            && op.body(ir).first_op(ir) == op.body(ir).last_op(ir)
            && op.inits(ir)[0].defined_by::<Empty>(ir).is_some()
            && op.is_all_parallel(ir)
    };
    // `arith.constant` makes no scalar of a signed or unsigned type.
    let has_scalars = |element: Type| element.is_float(ir) || element.is_signless_int(ir) || element == Type::INDEX;
    let is_splat =
        || op.constant(ir).is_some_and(|value| value.as_splat(ir).is_some()) && has_scalars(result.ty(ir).element(ir));
    result.ty(ir).is_tensor(ir)
        && (op.is::<Empty>(ir) || op.is::<Splat>(ir) || is_splat() || op.cast(ir).is_some_and(spreads))
}

/// Whether the user takes the operand's buffer for its own.
fn is_overwritten(ir: &Ir, operand: Use) -> bool {
    let user = operand.user(ir);
    let is_inserted_into = || {
        user.model::<dyn Subset>(ir)
            .is_some_and(|subset| subset.inserted(ir, user).is_some() && subset.container(ir, user) == operand)
    };
    let is_returned = || {
        user.has(ir, Traits::RETURN_LIKE)
            && user
                .parent_op(ir)
                .is_some_and(|parent| parent.model::<dyn LoopLike>(ir).is_some() || Function::of(ir, parent).is_some())
    };
    tied_result(ir, operand).is_some()
        || user.model::<dyn LoopLike>(ir).is_some()
        || is_inserted_into()
        || is_returned()
}

fn recompute(rw: &mut Rewriter, op: Op) -> Value {
    let ty = op.result(rw, 0).ty(rw);
    rw.location = op.location(rw);
    match op.constant(rw).and_then(|value| value.as_splat(rw)) {
        Some(element) => {
            let element = purlin_arith::Constant::of(rw, Attr::scalar(rw, ty.element(rw), element));
            filled(rw, ty, element)
        }
        None => rw.clone_op(op, &mut Mapping::default()).result(rw, 0),
    }
}

/// A tensor of a static type with one value everywhere.
pub(super) fn filled(rw: &mut Rewriter, ty: Type, element: Value) -> Value {
    let empty = Empty::build(rw, ty, &[]).result(rw);
    purlin_linalg::Fill::of(rw, element, empty).op().result(rw, 0)
}
