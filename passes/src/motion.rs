//! `--loop-invariant-code-motion`: moves what no iteration changes out of a loop.

use purlin_interfaces::{LoopLike, always_runs, is_in_bounds, is_pure, is_tied_to_region, may_interrupt};
use purlin_ir::pass::{PassDef, from_local_fn};
use purlin_ir::{Ir, Op, Point, Rewriter, Traits, Value};

/// `--loop-invariant-code-motion`.
pub static LOOP_INVARIANT_CODE_MOTION: PassDef = PassDef {
    name: "loop-invariant-code-motion",
    summary: "Move pure ops that do not depend on a loop out of it",
    anchor: None,
    options: &[],
    build: |_, _| {
        from_local_fn(|rw, root| {
            ops_with::<dyn LoopLike>(rw, root).into_iter().for_each(|op| hoist_invariant_ops(rw, op));
            Ok(())
        })
    },
};

/// The ops strictly inside `root` that have a model of `I`, inner ones first.
pub(crate) fn ops_with<I: purlin_ir::Interface + ?Sized>(ir: &Ir, root: Op) -> Vec<Op> {
    root.walk_post_order(ir)
        .filter(|&op| op != root && !op.regions(ir).is_empty() && op.model::<I>(ir).is_some())
        .collect()
}

/// Moves each op of a loop's regions that is pure and uses nothing of the loop to just before it. One that may be out
/// of bounds moves only if it is certain to run.
pub fn hoist_invariant_ops(rw: &mut Rewriter, looping: Op) {
    let Some(model) = looping.model::<dyn LoopLike>(rw).filter(|_| !looping.has(rw, Traits::ISOLATED)) else { return };
    for region in model.regions(rw, looping).to_vec() {
        let mut is_certain = always_runs(rw, looping, region);
        for op in region.ops(rw).collect::<Vec<_>>() {
            // Whatever `op` can see is in its own region or outside the loop, unless it is in `op` itself.
            let is_available = |value: &Value| value.parent_region(rw) != Some(region);
            let is_invariant = op.walk(rw).all(|nested| nested.operands(rw).iter().all(is_available));
            let is_fixed = op.might_have(rw, Traits::TERMINATOR) || is_tied_to_region(rw, op);
            let is_movable = is_invariant && !is_fixed && is_pure(rw, op);
            if is_movable && (is_certain || is_in_bounds(rw, op)) {
                rw.move_op(op, Point::Before(looping));
                rw.count("ops hoisted", 1);
            } else {
                is_certain = is_certain && !may_interrupt(rw, op);
            }
        }
    }
}
