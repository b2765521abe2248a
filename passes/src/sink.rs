//! `--control-flow-sink`: computes a value only in the branch that needs it.

use purlin_interfaces::{Motion, RegionBranch, is_effect_free};
use purlin_ir::pass::{PassDef, per_function};
use purlin_ir::{Ir, Op, Point, Region, Rewriter};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::motion::ops_with;

/// `--control-flow-sink`.
pub static CONTROL_FLOW_SINK: PassDef = PassDef {
    name: "control-flow-sink",
    summary: "Move ops into the conditional region that holds all their uses",
    anchor: None,
    options: &[],
    build: |_, _| {
        per_function(|rw, root| {
            ops_with::<dyn RegionBranch>(rw, root).into_iter().for_each(|op| sink_into_regions(rw, op));
            Ok(())
        })
    },
};

/// Moves ops that have no effect into the regions of `op` that run at most once and hold all their uses.
pub fn sink_into_regions(rw: &mut Rewriter, op: Op) {
    let Some(model) = op.model::<dyn RegionBranch>(rw) else { return };
    for region in op.regions(rw).to_vec() {
        let bounds = model.invocation_bounds(rw, op, region, &|value| value.constant(rw));
        if !region.is_empty(rw) && bounds.at_most.is_some_and(|most| most <= 1) {
            for sunk in ops_to_sink(rw, region) {
                rw.move_op(sunk, Point::start(rw, region.entry(rw)));
                rw.count("ops sunk", 1);
            }
        }
    }
}

/// The ops that only `region` needs, each after its users.
fn ops_to_sink(ir: &Ir, region: Region) -> Vec<Op> {
    let (mut order, mut sunk, mut decided) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    // For each op, its users from the first that is still outside the region, so that none is looked at twice.
    let mut unseen_users = FxHashMap::default();
    let mut motion = Motion::default();
    let mut pending: Vec<Op> = region.ops(ir).collect();
    while let Some(user) = pending.pop() {
        for op in user.operands(ir).iter().filter_map(|operand| operand.defining_op(ir)) {
            if op.parent_region(ir) == Some(region) {
                continue;
            }
            let all_users = || op.results(ir).iter().flat_map(|result| result.users(ir)).peekable();
            let users = unseen_users.entry(op).or_insert_with(all_users);
            let is_inside =
                |user: &Op| user.ancestors(ir).any(|op| op.parent_region(ir) == Some(region) || sunk.contains(&op));
            while users.next_if(is_inside).is_some() {}
            if users.peek().is_none() && decided.insert(op) && is_effect_free(ir, op) && motion.allows(ir, op, region) {
                sunk.insert(op);
                order.push(op);
                pending.push(op);
            }
        }
    }
    order
}
