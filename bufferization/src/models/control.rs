//! Models for any op that only passes tensors between regions or blocks.

use purlin_interfaces::{Branch, LoopLike, branch_flows};
use purlin_ir::{Ir, Op, Result, Rewriter, Use, Value};

use crate::{BufferRoles, Bufferizable, Buffers, OperandRole, Relation, Summaries};
use purlin_interfaces::{edge_targets, edges_from, is_loop};

/// For an op with a model of `RegionBranch`, such as a loop or a conditional. Its terminators need [`YieldModel`].
pub struct RegionBranchModel;

/// For the terminators of an op that has [`RegionBranchModel`].
pub struct YieldModel;

/// For an op with a model of `Branch`.
pub struct BranchModel;

fn choices(targets: impl IntoIterator<Item = Value>) -> OperandRole {
    OperandRole {
        aliases: targets.into_iter().map(|target| (target, Relation::Choice)).collect(),
        ..OperandRole::default()
    }
}

/// Converts what `source` passes along the edges of `op`. All targets of one operand have one type.
fn convert_passed(rw: &mut Rewriter, buffers: &mut Buffers, op: Op, source: Op) {
    let edges = edges_from(rw, op, source).into_iter();
    let flows: Vec<_> =
        edges.flat_map(|edge| edge.flows(rw, op, source)).map(|(at, to)| (at, buffers.ty(rw, to))).collect();
    buffers.convert_operands(rw, flows);
}

impl BufferRoles for RegionBranchModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        let op = operand.user(ir);
        let carried_to = edge_targets(ir, op, operand);
        if carried_to.is_empty() {
            return OperandRole::read();
        }
        if !is_loop(ir, op) {
            return choices(carried_to);
        }
        // If the body certainly runs, the init is read only if the body reads it.
        let trips = op.model::<dyn LoopLike>(ir).and_then(|model| model.trip_count(ir, op));
        OperandRole { reads: trips.is_none_or(|trips| trips == 0), writes: true, carried_to, ..OperandRole::default() }
    }
}

impl Bufferizable for RegionBranchModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        convert_passed(rw, buffers, op, op);
        buffers.retype(rw, op)
    }
}

impl BufferRoles for YieldModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        let Some(parent) = operand.user(ir).parent_op(ir) else { return OperandRole::read() };
        let targets = edge_targets(ir, parent, operand);
        // Asking this first spares each case of a wide switch a look at all the others.
        let only_leaves = parent.model::<dyn LoopLike>(ir).is_none()
            && edges_from(ir, parent, operand.user(ir)).iter().all(|edge| edge.target.is_none());
        let role = if !only_leaves && is_loop(ir, parent) {
            OperandRole { carried_to: targets, ..OperandRole::default() }
        } else {
            choices(targets)
        };
        OperandRole { reads: true, must_be_in_place: true, ..role }
    }
}

impl Bufferizable for YieldModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        op.parent_op(rw).into_iter().for_each(|parent| convert_passed(rw, buffers, parent, op));
        Ok(())
    }
}

impl BufferRoles for BranchModel {
    fn operand_role(&self, ir: &Ir, _: &Summaries, operand: Use) -> OperandRole {
        let (op, position) = (operand.user(ir), operand.position(ir));
        let Some(model) = op.model::<dyn Branch>(ir) else { return OperandRole::read() };
        let target = op.successors(ir).iter().enumerate().find_map(|(successor, block)| {
            let forwarded = model.forwarded(ir, op, successor);
            forwarded.contains(&position).then(|| block.argument(ir, position - forwarded.start))
        });
        target.map_or_else(OperandRole::read, |target| choices([target]))
    }
}

impl Bufferizable for BranchModel {
    fn bufferize(&self, rw: &mut Rewriter, buffers: &mut Buffers, op: Op) -> Result {
        let flows: Vec<_> = branch_flows(rw, op).map(|(operand, argument)| (operand, argument.ty(rw))).collect();
        let stays = flows.iter().any(|(_, ty)| ty.is_tensor(rw));
        purlin_ir::ensure!(
            !stays,
            "passes a tensor to a block that stays on tensors; try bufferize-function-boundaries"
        );
        buffers.convert_operands(rw, flows);
        Ok(())
    }
}
